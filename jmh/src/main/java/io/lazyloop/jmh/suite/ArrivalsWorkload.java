package io.lazyloop.jmh.suite;

import static java.util.Objects.requireNonNull;

import io.lazyloop.jmh.servers.Service;
import io.lazyloop.samples.load.Load;
import io.lazyloop.samples.load.LoadGenerator;
import io.lazyloop.samples.load.Median;
import io.lazyloop.samples.load.ServerProcess;
import io.lazyloop.samples.load.Tally;
import java.io.IOException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.DoubleStream;

/**
 * The latency of an echo server under random arrivals. Every peer gets the same rates, which are
 * shares of what the first peer, normally stock, serves flat out.
 */
record ArrivalsWorkload(boolean pinned) implements Workload {
  private static final int CONNECTIONS = 256;
  private static final List<Integer> PERCENTAGES = List.of(30, 60, 90);

  @Override
  public String name() {
    return pinned ? "arrivals.pinned" : "arrivals.shared";
  }

  @Override
  public String description() {
    return "64-byte echo with Poisson arrivals on 256 connections, on "
        + (pinned ? "one CPU." : "all CPUs.");
  }

  @Override
  public String axis() {
    return "% of capacity";
  }

  @Override
  public boolean suits(Peer peer) {
    return peer == Peer.STOCK || peer == Peer.EMPTY_AGENT || peer == Peer.LAZYLOOP;
  }

  @Override
  public Results measure(List<Peer> peers, Effort effort, Launcher launcher) throws IOException {
    try (var fleet = new Fleet()) {
      UnaryOperator<List<String>> place =
          pinned && Pinning.isPossible()
              ? fleet.add(new Pinning())::onServerCpu
              : UnaryOperator.identity();
      Load flatOut = Load.flatOut(CONNECTIONS, 64);
      Map<Peer, ServerProcess> servers = new EnumMap<>(Peer.class);
      for (Peer peer : peers) {
        System.err.print(" " + peer);
        List<String> command = place.apply(launcher.server(peer, Service.ECHO, "1024"));
        ServerProcess server = fleet.add(new ServerProcess(peer.toString(), command));
        server.warmUp(server.port(), flatOut, effort.turn(), effort.maxWarmUpTurns());
        servers.put(peer, server);
      }
      DoubleStream.Builder rates = DoubleStream.builder();
      for (int round = 0; round < effort.rounds(); round++) {
        ServerProcess first = requireNonNull(servers.get(peers.getFirst()));
        rates.add(takeTurn(first, flatOut, effort).servedPerSecond());
      }
      return takeTurns(servers, Median.of(rates.build()), effort);
    }
  }

  private static Results takeTurns(Map<Peer, ServerProcess> servers, double capacity, Effort effort)
      throws IOException {
    var results = new Results();
    for (int percentage : PERCENTAGES) {
      Load load = Load.poisson(CONNECTIONS, (int) (capacity * percentage / 100));
      for (ServerProcess server : servers.values()) {
        server.warmUp(server.port(), load, effort.turn(), effort.maxWarmUpTurns());
      }
      String point = String.valueOf(percentage);
      for (int round = 0; round < effort.rounds(); round++) {
        for (Peer peer : Effort.beginRound(round, List.copyOf(servers.keySet()))) {
          Tally tally = takeTurn(requireNonNull(servers.get(peer)), load, effort);
          results.add(point, Metric.P50, peer, tally.latencyMillis(50));
          results.add(point, Metric.P99, peer, tally.latencyMillis(99));
          results.add(point, Metric.THROUGHPUT, peer, tally.servedPerSecond());
        }
      }
    }
    return results;
  }

  private static Tally takeTurn(ServerProcess server, Load load, Effort effort) throws IOException {
    try (var generator = LoadGenerator.connect(server.port(), load)) {
      return server.measure(generator, effort.turn(), 0).tally();
    } finally {
      server.awaitIdle();
    }
  }
}
