package io.lazyloop.frameworks.harness;

import io.lazyloop.frameworks.harness.OpenClients.Call;
import io.lazyloop.frameworks.harness.OpenClients.Phase;
import io.lazyloop.testkit.ChildJvm;
import io.lazyloop.testkit.ChildProcess;
import io.lazyloop.testkit.Pinning;
import io.lazyloop.testkit.load.Work;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The subcommand that overloads Spring Boot on one CPU. */
@Command(
    name = "overload",
    showDefaultValues = true,
    sortOptions = false,
    description = "Offers Spring Boot on one CPU random arrivals, which give up after 250 ms.")
final class OverloadBench implements Callable<Integer> {
  enum Trial {
    /** Requests compute for a millisecond. */
    CPU,
    /** Requests hold one of a semaphore's 10 permits for 10 ms. */
    POOL,
    /** Requests hold one of HikariCP's 10 connections for a query of 10 ms. */
    POSTGRES,
    HEALTHY,
    COLD,
    COST
  }

  enum Peer {
    STOCK("stock"),
    BULKHEAD("stock + Resilience4j bulkhead"),
    GRADIENT2("stock + Netflix Gradient2"),
    AGENT("lazyloop"),
    STARTER("lazyloop + starter");

    final String label;

    Peer(String label) {
      this.label = label;
    }
  }

  private static final Duration PATIENCE = Duration.ofMillis(250);
  private static final double HEALTHY_LOAD = 0.7;

  /** Tomcat needs about 100 KB for each request in flight, of which there may be 8,192. */
  private static final List<String> HEAP = List.of("-Xms1500m", "-Xmx1500m");

  @Parameters(
      paramLabel = "TRIAL",
      defaultValue = "cpu",
      description = "Of ${COMPLETION-CANDIDATES}.")
  private List<Trial> trials = List.of();

  @Option(
      names = "--peer",
      split = ",",
      description = "Of ${COMPLETION-CANDIDATES}. The cost is that of the last over the first.")
  private List<Peer> peers = List.of(Peer.STARTER);

  @Option(names = "--times", split = ",", description = "Offered loads, in capacities.")
  private List<Double> multiples = List.of(2.0, 5.0);

  @Option(names = "--seconds", description = "How long each load counts, after its first second.")
  private int seconds = 5;

  @Option(names = "--warm", description = "Seconds of warm-up for each server.")
  private int warmSeconds = 25;

  @Option(names = "--out", description = "Where goodputs add up, and their chart is drawn.")
  private Path out = Path.of("bench-results", "overload");

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Shows this.")
  boolean help;

  private long stepsPerMilli;

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (seconds < 1 || warmSeconds < 1 || multiples.stream().anyMatch(times -> !(times > 0))) {
      throw new IllegalArgumentException("seconds, warm and times must be positive");
    } else if (!Pinning.isPossible()) {
      throw new IllegalArgumentException("overload needs Linux, taskset and a second CPU");
    }
    stepsPerMilli = Work.stepsIn(Duration.ofMillis(1));
    try (var pinning = new Pinning();
        var rig = new Rig()) {
      Runtime.getRuntime()
          .addShutdownHook(
              new Thread(() -> ProcessHandle.current().children().forEach(ProcessHandle::destroy)));
      List<String> options = new ArrayList<>(HEAP);
      if (trials.contains(Trial.POSTGRES)) {
        options.add(Store.POSTGRESQL.start(rig));
      }
      List<Server> servers = new ArrayList<>();
      for (Peer peer : peers) {
        Server server = start(rig, pinning, peer, options);
        servers.add(server);
        measure(peer, server);
      }
      if (trials.contains(Trial.COST)) {
        compareCost(servers.getFirst(), servers.getLast());
      }
    }
    return 0;
  }

  private static Server start(Rig rig, Pinning pinning, Peer peer, List<String> options)
      throws IOException, InterruptedException {
    String limiter = peer.name().toLowerCase(Locale.ROOT);
    ChildJvm jvm =
        new ChildJvm().flags(options).flags(List.of("-XX:+UseG1GC", "-Dlimiter=" + limiter));
    if (peer == Peer.AGENT || peer == Peer.STARTER) {
      jvm = jvm.flags(List.of("-javaagent:" + Checkout.AGENT + "=strict=true"));
    }
    var application =
        peer == Peer.STARTER ? Application.SPRING_BOOT_WITH_STARTER : Application.SPRING_BOOT;
    return application.start(rig, limiter, jvm, pinning::place);
  }

  private void measure(Peer peer, Server server) throws IOException, InterruptedException {
    if (trials.contains(Trial.COLD)) {
      List<Call> calls = offer(server, _ -> work(1), PATIENCE, new Phase(650, 15));
      for (int second = 0; second < 15; second++) {
        print(peer, "cold, second " + (second + 1), Outcome.of(calls, second, second + 1));
      }
    }
    warm(server);
    for (Trial trial : trials) {
      switch (trial) {
        case CPU -> overload(peer, server, trial, work(1));
        case POOL -> overload(peer, server, trial, "/pool/10");
        case POSTGRES -> overload(peer, server, trial, "/query/10");
        case HEALTHY -> healthy(peer, server);
        case COLD, COST -> {}
      }
    }
  }

  /** Quick requests warm the framework soonest. The bursts warm what only overload runs. */
  private void warm(Server server) throws IOException, InterruptedException {
    List<String> paths = new ArrayList<>(List.of("/work/1000", "/pool/0", "/wait/0"));
    if (trials.contains(Trial.POSTGRES)) {
      paths.add("/query/0");
    }
    for (String path : paths) {
      flatOut(server, path, 8, warmSeconds / (paths.size() + 1.0));
    }
    var steady = new Phase(4000, warmSeconds / (paths.size() + 1.0));
    offer(server, _ -> work(1), PATIENCE, steady);
    awaitIdle(server);
  }

  private void overload(Peer peer, Server server, Trial trial, String path)
      throws IOException, InterruptedException {
    double capacity = flatOut(server, path, 16, 2);
    System.out.printf(Locale.ROOT, "%s, %s: capacity %.0f/s%n", peer.label, trial, capacity);
    for (double times : multiples) {
      int end = 1 + seconds;
      var overload = new Phase(times * capacity, end);
      var after = new Phase(HEALTHY_LOAD * capacity, peer == Peer.STARTER ? 1.5 : 0);
      List<Call> calls = offer(server, _ -> path, PATIENCE, overload, after);
      Outcome outcome = Outcome.of(calls, 1, end);
      print(peer, trial + " at " + times + "x", outcome);
      double lastRefusal =
          calls.stream()
              .filter(Outcome::isRefused)
              .mapToDouble(call -> call.dueNanos / 1e9)
              .max()
              .orElse(0);
      System.out.printf(
          Locale.ROOT,
          "  goodput %.0f%% of capacity; refusals end %.2f s after the overload%n",
          100 * outcome.good() / capacity,
          Math.max(0, lastRefusal - end));
      new GoodputChart(out).add(trial.name(), peer, outcome.offered(), outcome.good());
      awaitIdle(server);
    }
  }

  private void healthy(Peer peer, Server server) throws IOException {
    double capacity = flatOut(server, work(1), 16, 2);
    var steady = new Phase(HEALTHY_LOAD * capacity, seconds);
    print(peer, "70% of the CPU", all(offer(server, _ -> work(1), PATIENCE, steady)));
    var pool = new Phase(HEALTHY_LOAD * flatOut(server, "/pool/10", 16, 1), seconds);
    print(peer, "70% of a pool", all(offer(server, _ -> "/pool/10", PATIENCE, pool)));

    Duration patient = Duration.ofSeconds(5);
    var mixed = new Phase(HEALTHY_LOAD / (1 / capacity + 0.01 * 0.049), 2 * seconds);
    Function<Random, String> someSlow = random -> work(random.nextInt(100) == 0 ? 50 : 1);
    print(peer, "70%, 1 in 100 of 50 ms", all(offer(server, someSlow, patient, mixed)));

    // A signal stops every thread as a collection does, and for a time that can be chosen.
    String stop = "sleep 1; kill -STOP $0; sleep 0.2; kill -CONT $0";
    try (var pause = ChildProcess.of("sh", "-c", stop, "" + server.process().pid()).start()) {
      print(peer, "70%, a pause of 200 ms", all(offer(server, _ -> work(1), patient, steady)));
      pause.finish().succeeded();
    }

    var waiting = new Phase(2500, Math.max(4, seconds));
    print(peer, "5,000 that wait 2 s", all(offer(server, _ -> "/wait/2000", patient, waiting)));
  }

  /** The servers take turns, so that a change in the machine's speed hits both. */
  private void compareCost(Server first, Server last) throws IOException {
    double[] ratios = new double[2 * seconds + 1];
    for (int round = 0; round < ratios.length; round++) {
      ratios[round] = 1 / cpuPerRequest(first) * cpuPerRequest(last);
    }
    Arrays.sort(ratios);
    System.out.printf(
        Locale.ROOT,
        "CPU for a request that does nothing, last peer over first: %.3f (%.3f to %.3f), of %.1f us%n",
        ratios[seconds],
        ratios[0],
        ratios[2 * seconds],
        cpuPerRequest(first) / 1e3);
  }

  private static double cpuPerRequest(Server server) throws IOException {
    double before = server.cpuNanos() - server.compilerNanos();
    int count = offer(server, _ -> "/work/1", PATIENCE, new Phase(5000, 1)).size();
    return (server.cpuNanos() - server.compilerNanos() - before) / count;
  }

  private String work(int millis) {
    return "/work/" + millis * stepsPerMilli;
  }

  /** Returns the requests a second of clients that each send on the last answer. */
  private static double flatOut(Server server, String path, int clients, double seconds) {
    long start = System.nanoTime();
    Callable<Integer> client =
        () -> {
          int answers = 0;
          while (System.nanoTime() - start < seconds * 1e9) {
            try (var connection = new HttpConnection(server.port())) {
              for (boolean open = true;
                  open && System.nanoTime() - start < seconds * 1e9;
                  answers++) {
                open = connection.call(path);
              }
            } catch (IOException refused) {
              Thread.sleep(1);
            }
          }
          return answers;
        };
    try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
      var results = Stream.generate(() -> threads.submit(client)).limit(clients).toList();
      threads.close();
      return results.stream().mapToInt(Future::resultNow).sum() * 1e9 / (System.nanoTime() - start);
    }
  }

  private static List<Call> offer(
      Server server, Function<Random, String> path, Duration patience, Phase... phases)
      throws IOException {
    try (var clients = new OpenClients(server.port())) {
      return clients.run(path, patience, phases);
    }
  }

  /** A server that has collapsed works on for clients that have left. */
  private static void awaitIdle(Server server) throws InterruptedException {
    for (int look = 0; look < 25; look++) {
      long before = server.cpuNanos();
      Thread.sleep(600);
      if (server.cpuNanos() - before < 30_000_000) {
        return;
      }
    }
  }

  private static Outcome all(List<Call> calls) {
    return Outcome.of(calls, 0, Math.ceil(calls.getLast().dueNanos / 1e9));
  }

  private static void print(Peer peer, String what, Outcome outcome) {
    System.out.printf(
        Locale.ROOT,
        "%s, %s: offered %.0f/s, good %.0f/s, refused %.2f%%, lost %.2f%%, p99 %.1f ms%n",
        peer.label,
        what,
        outcome.offered(),
        outcome.good(),
        100 * outcome.refused() / outcome.offered(),
        100
            * Math.max(0, outcome.offered() - outcome.good() - outcome.refused())
            / outcome.offered(),
        outcome.p99Millis());
  }

  /** Requests a second, of those that fell due between two times. */
  private record Outcome(double offered, double good, double refused, double p99Millis) {
    static Outcome of(List<Call> all, double from, double to) {
      List<Call> calls =
          all.stream()
              .filter(call -> call.dueNanos >= from * 1e9 && call.dueNanos < to * 1e9)
              .toList();
      long[] good =
          calls.stream()
              .filter(call -> call.status == 200)
              .mapToLong(call -> call.latencyNanos)
              .sorted()
              .toArray();
      return new Outcome(
          calls.size() / (to - from),
          good.length / (to - from),
          calls.stream().filter(Outcome::isRefused).count() / (to - from),
          good.length == 0 ? Double.NaN : good[good.length * 99 / 100] / 1e6);
    }

    static boolean isRefused(Call call) {
      return call.status != 0 && call.status != 200;
    }
  }
}
