package io.lazyloop.frameworks.harness;

import io.lazyloop.testkit.Machine;
import io.lazyloop.testkit.Rounds;
import io.lazyloop.testkit.load.Load;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Loads the servers of a lineup in turn, and prints how they compare. */
final class Measurement {
  private static final int MIXED_PER_SECOND = 1000;
  private static final double BUSY_SHARE = 0.6;

  /** The seconds of a turn that has to hold bursts of slow requests, or a JVM's first steps. */
  private static final int LONG_TURN = 5;

  private final Rig rig;
  private final Lineup lineup;
  private final Target.Requests requests;
  private final int connections;
  private final @Nullable Integer rounds;
  private final @Nullable Integer seconds;

  /** The first peer's peak rate, or 0 until it is known. */
  private double capacity;

  /** Where the rounds or the seconds are null, each load has its own. */
  Measurement(
      Rig rig,
      Lineup lineup,
      int connections,
      @Nullable Integer rounds,
      @Nullable Integer seconds) {
    this.rig = rig;
    this.lineup = lineup;
    this.requests = lineup.scenario().requests();
    this.connections = connections;
    this.rounds = rounds;
    this.seconds = seconds;
  }

  void warmUp(Duration limit) throws IOException, InterruptedException {
    Map<String, Target> targets = new LinkedHashMap<>();
    lineup.peers().forEach(peer -> targets.put(peer, target(peer)));
    WarmUp.run(targets, limit);
  }

  /** Measures servers that run already. */
  Comparison compare(Pressure load) throws IOException {
    int length = seconds != null ? seconds : load == Pressure.MIXED ? LONG_TURN : 1;
    Rounds.Turn<String, Turn, IOException> turn =
        switch (load) {
          case FLAT -> peer -> target(peer).flatOut(length);
          case BUSY -> paced((int) Math.max(1, BUSY_SHARE * capacity(length)), length);
          case LIGHT -> paced(Target.lightRate(capacity(length)), length);
          case MIXED -> {
            Load mixed = Load.mixed(MIXED_PER_SECOND, lineup.pinning() == null ? Machine.CPUS : 1);
            yield peer -> target(peer).send(mixed, length);
          }
          case FRESH -> throw new IllegalArgumentException("a server that runs is not fresh");
        };
    Comparison comparison = play(load, load == Pressure.MIXED ? 3 : 9, length, turn);
    if (load == Pressure.FLAT) {
      capacity = comparison.perSecond(lineup.peers().getFirst());
    }
    return comparison;
  }

  /** Starts a server for each turn, with the options that {@link Scenario#prepare} gave. */
  Comparison compareFresh(List<String> prepared) throws IOException {
    return play(
        Pressure.FRESH,
        3,
        LONG_TURN,
        peer -> {
          try {
            Server server = lineup.start(rig, peer, prepared);
            Turn turn = target(peer).flatOut(LONG_TURN);
            server.stop();
            return turn;
          } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException(peer + " was given up on while it started");
          }
        });
  }

  private Rounds.Turn<String, Turn, IOException> paced(int perSecond, int length) {
    return peer -> target(peer).paced(perSecond, length);
  }

  private double capacity(int length) throws IOException {
    if (capacity == 0) {
      capacity = target(lineup.peers().getFirst()).flatOut(length).answers().perSecond();
    }
    return capacity;
  }

  private Comparison play(
      Pressure load, int usualRounds, int length, Rounds.Turn<String, Turn, IOException> turns)
      throws IOException {
    int count = rounds != null ? rounds : usualRounds;
    Rounds<String, Turn> played =
        Rounds.play(
            lineup.peers(),
            count,
            peer -> {
              Turn turn = turns.take(peer);
              if (turn.answers().count() == 0) {
                throw new IOException(peer + " answered no request:\n" + rig.server(peer).output());
              }
              return turn;
            });
    var comparison = new Comparison(load, lineup.peers(), played);
    System.out.printf(
        "%s, %s: %d rounds of %d s%n%n%s%n",
        lineup.scenario(), load.title, count, length, comparison.table());
    return comparison;
  }

  private Target target(String peer) {
    return new Target(rig, rig.server(peer), requests, connections);
  }
}
