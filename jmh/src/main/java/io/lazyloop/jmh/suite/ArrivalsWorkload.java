package io.lazyloop.jmh.suite;

import static java.util.Objects.requireNonNull;

import io.lazyloop.jmh.servers.Service;
import io.lazyloop.jmh.suite.Results.Figure;
import io.lazyloop.testkit.ChildProcess;
import io.lazyloop.testkit.Rounds;
import io.lazyloop.testkit.load.Load;
import io.lazyloop.testkit.load.LoadGenerator;
import io.lazyloop.testkit.load.ServerProcess;
import io.lazyloop.testkit.load.Tally;
import java.io.IOException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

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
    return peer.hasVirtualThreads();
  }

  @Override
  public Results measure(List<Peer> peers, Effort effort, Launcher launcher) throws IOException {
    try (var fleet = new Fleet()) {
      UnaryOperator<ChildProcess.Builder> place = fleet.placement(pinned);
      Load flatOut = Load.flatOut(CONNECTIONS, 64);
      Map<Peer, ServerProcess> servers = new EnumMap<>(Peer.class);
      for (Peer peer : peers) {
        System.err.print(" " + peer);
        ChildProcess.Builder command = place.apply(launcher.server(peer, Service.ECHO, "1024"));
        ServerProcess server = fleet.add(new ServerProcess(command));
        server.warmUp(server.port(), flatOut, effort.turn(), effort.maxWarmUpTurns());
        servers.put(peer, server);
      }
      ServerProcess first = requireNonNull(servers.get(peers.getFirst()));
      double capacity =
          Rounds.play(List.of(first), effort.rounds(), server -> takeTurn(server, flatOut, effort))
              .series(first, Tally::servedPerSecond)
              .median();
      return takeTurns(servers, capacity, effort);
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
      results.play(
          List.copyOf(servers.keySet()),
          effort.rounds(),
          peer -> {
            Tally tally = takeTurn(requireNonNull(servers.get(peer)), load, effort);
            return List.of(
                new Figure(point, Metric.P50, tally.latencyMillis(50)),
                new Figure(point, Metric.P99, tally.latencyMillis(99)),
                new Figure(point, Metric.THROUGHPUT, tally.servedPerSecond()));
          });
    }
    return results;
  }

  private static Tally takeTurn(ServerProcess server, Load load, Effort effort) throws IOException {
    try (var generator = LoadGenerator.connect(server.port(), load)) {
      return server.measure(generator, effort.turn()).tally();
    } finally {
      server.awaitIdle();
    }
  }
}
