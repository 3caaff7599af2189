package io.lazyloop.jmh.suite;

import static java.util.Objects.requireNonNull;

import io.lazyloop.jmh.BlockFile;
import io.lazyloop.jmh.servers.Relay;
import io.lazyloop.jmh.servers.Service;
import io.lazyloop.jmh.servers.TlsIdentity;
import io.lazyloop.jmh.suite.Results.Figure;
import io.lazyloop.testkit.ChildProcess;
import io.lazyloop.testkit.load.Load;
import io.lazyloop.testkit.load.LoadGenerator;
import io.lazyloop.testkit.load.ServerProcess;
import io.lazyloop.testkit.load.ServerProcess.Measurement;
import io.lazyloop.testkit.load.Work;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Whole servers, each in a process of its own. All stay up, and take turns under the load. */
record ServerWorkload(
    String name,
    String description,
    String axis,
    Service service,
    Placement placement,
    List<Point> points,
    List<Metric> metrics)
    implements Workload {

  /** What a request of {@link Service#WORK} computes. */
  static final Duration WORK_TIME = Duration.ofNanos(500_000);

  enum Placement {
    /** The server has one CPU to itself, and the generator another. */
    ONE_CPU,
    /** The operating system places both. */
    SHARED
  }

  record Point(String label, Load load) {}

  /** A peer's server, the port that the generator uses, and its memory with no connections. */
  private record Target(ServerProcess server, int port, long idleBytes) {}

  /** The same at its last point, on all CPUs. */
  ServerWorkload unpinned() {
    return new ServerWorkload(
        "unpinned." + name,
        description.replace("on one CPU", "on all CPUs"),
        axis,
        service,
        Placement.SHARED,
        List.of(points.getLast()),
        metrics.contains(Metric.MEMORY)
            ? List.of(Metric.CPU_PER_REQUEST, Metric.THROUGHPUT)
            : metrics);
  }

  @Override
  public boolean suits(Peer peer) {
    if (peer == Peer.LAZYLOOP_SERVER) {
      return name.equals("echo");
    }
    return switch (service) {
      case LANE -> peer.hasVirtualThreads();
      case MIXED -> peer.hasVirtualThreads() || peer == Peer.PLATFORM;
      default -> true;
    };
  }

  @Override
  public Results measure(List<Peer> peers, Effort effort, Launcher launcher) throws Exception {
    try (var fleet = new Fleet()) {
      UnaryOperator<ChildProcess.Builder> place = fleet.placement(placement == Placement.ONE_CPU);
      String argument = prepareArgument(launcher, fleet);
      Map<Peer, Target> targets = new EnumMap<>(Peer.class);
      for (Peer peer : peers) {
        System.err.print(" " + peer);
        ChildProcess.Builder command = place.apply(launcher.server(peer, service, argument));
        ServerProcess server = fleet.add(new ServerProcess(command));
        int port =
            service == Service.TLS
                ? fleet.add(Relay.startTlsClient(Path.of(argument), server.port())).getLocalPort()
                : server.port();
        server.warmUp(port, warmUpLoad(), effort.turn(), effort.maxWarmUpTurns());
        targets.put(peer, new Target(server, port, server.liveBytes()));
      }
      return takeTurns(targets, effort);
    }
  }

  private String prepareArgument(Launcher launcher, Fleet fleet)
      throws IOException, GeneralSecurityException {
    Object argument =
        switch (service) {
          case ECHO -> Math.clamp(points.getLast().load().bytes(), 1024, 64 * 1024);
          case PROXY -> {
            ChildProcess.Builder backend = launcher.server(Peer.PLATFORM, Service.ECHO, "1024");
            yield fleet.add(new ServerProcess(backend.named("the proxy's backend"))).port();
          }
          case TLS -> TlsIdentity.create(launcher.scratchFile(name));
          case FILE -> BlockFile.write(launcher.scratchFile(name));
          case MIXED -> Work.stepsIn(Duration.ofMillis(1));
          case WORK, LANE -> Work.stepsIn(WORK_TIME);
        };
    return argument.toString();
  }

  private Load warmUpLoad() {
    Load first = points.getFirst().load();
    return first.reconnect() ? first : Load.flatOut(64, first.bytes());
  }

  /**
   * Queues take time to drain, slow requests to add up, and 10,000 connections to open and to go
   * round.
   */
  private boolean isSlow() {
    return isOverload() || service == Service.MIXED || metrics.contains(Metric.MEMORY);
  }

  /** How many usual turns one of this workload lasts. */
  private int stretch() {
    if (service == Service.MIXED) {
      // A CPU gets only ten slow requests a second, and it is their bursts that make the tails.
      return 12;
    }
    // The kernel only samples the user's share, a few hundred times a second.
    return metrics.contains(Metric.USER_CPU_PER_REQUEST) ? 5 : 1;
  }

  private boolean isOverload() {
    return metrics.contains(Metric.GOODPUT);
  }

  private Results takeTurns(Map<Peer, Target> targets, Effort effort) throws IOException {
    var results = new Results();
    for (Point point : points) {
      if (!isOverload()) {
        // Another load takes other branches, for which a JVM compiles again.
        for (Target target : targets.values()) {
          target
              .server()
              .warmUp(target.port(), point.load(), effort.turn(), effort.maxWarmUpTurns());
        }
      }
      results.play(
          List.copyOf(targets.keySet()),
          isSlow() ? effort.slowRounds() : effort.rounds(),
          peer -> {
            try {
              return takeTurn(requireNonNull(targets.get(peer)), point, effort);
            } catch (IOException e) {
              throw new IOException(peer + " at " + point.load() + ": " + e.getMessage(), e);
            }
          });
    }
    return results;
  }

  private List<Figure> takeTurn(Target target, Point point, Effort effort) throws IOException {
    var figures = new ArrayList<Figure>();
    try (var generator = LoadGenerator.connect(target.port(), point.load())) {
      Optional<CpuTicks> before = CpuTicks.of(target.server().pid());
      Measurement turn = target.server().measure(generator, effort.turn().multipliedBy(stretch()));
      Optional<CpuTicks> after = CpuTicks.of(target.server().pid());
      for (Metric metric : metrics) {
        if (metric != Metric.USER_CPU_PER_REQUEST) {
          figures.add(new Figure(point.label(), metric, figure(metric, turn, target, point)));
        } else if (before.isPresent() && after.isPresent()) {
          double share = after.get().userShareSince(before.get());
          figures.add(new Figure(point.label(), metric, share * turn.cpuMicrosPerRequest()));
        }
      }
    }
    target.server().awaitIdle();
    return figures;
  }

  private static double figure(Metric metric, Measurement turn, Target target, Point point)
      throws IOException {
    return switch (metric) {
      case CPU_PER_REQUEST -> turn.cpuMicrosPerRequest();
      case THROUGHPUT -> turn.tally().servedPerSecond();
      case GOODPUT -> turn.tally().goodputPerSecond();
      case P50 -> turn.tally().latencyMillis(50);
      case SLOW_P99 -> turn.tally().slowLatencyMillis(99);
      case P99, QUICK_P99 -> turn.tally().latencyMillis(99);
      case MEMORY ->
          (double) (target.server().liveBytes() - target.idleBytes()) / point.load().connections();
      default -> throw new IllegalArgumentException("a server has no " + metric);
    };
  }
}
