package io.lazyloop.jmh.suite;

import io.lazyloop.jmh.ParkedThreads;
import io.lazyloop.jmh.suite.Results.Figure;
import io.lazyloop.testkit.ChildProcess;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** {@link ParkedThreads} at two sizes, to show whether the cost of each grows with their number. */
record ParkedWorkload(boolean timed) implements Workload {
  private static final List<String> COUNTS = List.of("100000", "1000000");
  private static final int WARM_UPS = 3;

  @Override
  public String name() {
    return timed ? "parked.timed" : "parked.untimed";
  }

  @Override
  public String description() {
    return "Virtual threads start, park"
        + (timed ? " with a timeout" : "")
        + ", are woken and end.";
  }

  @Override
  public String axis() {
    return "threads";
  }

  @Override
  public boolean suits(Peer peer) {
    return peer.hasVirtualThreads();
  }

  @Override
  public Results measure(List<Peer> peers, Effort effort, Launcher launcher) throws IOException {
    var results = new Results();
    try (var fleet = new Fleet()) {
      var children = new ArrayList<ChildProcess>();
      for (Peer peer : peers) {
        System.err.print(" " + peer);
        ChildProcess child = fleet.add(start(peer, launcher));
        for (int i = 0; i < WARM_UPS; i++) {
          child.ask(COUNTS.getFirst());
        }
        children.add(child);
      }
      for (String count : COUNTS) {
        results.play(
            peers, effort.slowRounds(), peer -> takeTurn(children.get(peers.indexOf(peer)), count));
      }
    }
    return results;
  }

  private static List<Figure> takeTurn(ChildProcess child, String count) throws IOException {
    String[] figures = child.ask(count).split(" ", 2);
    return List.of(
        new Figure(count, Metric.CPU_PER_THREAD, Double.parseDouble(figures[0])),
        new Figure(count, Metric.MEMORY, Double.parseDouble(figures[1])));
  }

  /** The heap is mapped ahead and holds all threads: the collector's growth is not the peer's. */
  private ChildProcess start(Peer peer, Launcher launcher) throws IOException {
    List<String> options = launcher.jvmOptions(peer);
    options.addAll(List.of("-Xms2500m", "-Xmx2500m", "-Xmn1400m", "-XX:+AlwaysPreTouch"));
    return launcher.jvm(peer, options, ParkedThreads.class, timed ? "timed" : "untimed").start();
  }
}
