package io.lazyloop.frameworks.harness;

import io.lazyloop.testkit.OtherJdk;
import io.lazyloop.testkit.Pinning;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command behind {@code scripts/bench-frameworks}. */
@Command(
    name = "bench-frameworks",
    showDefaultValues = true,
    sortOptions = false,
    subcommands = {ProgramBench.class, OverloadBench.class, ReportCommand.class},
    description =
        "Compares a server's peak rate, CPU per request and p99 with and without the agent.")
public final class Bench implements Callable<Integer> {
  enum Step {
    ALL,
    START,
    WARM,
    MEASURE,
    STOP,
    COLD
  }

  enum Heap {
    FIXED,
    DEFAULT
  }

  private static final int USUAL_CONNECTIONS = 64;
  private static final int COLD_STARTS = 7;

  @Parameters(paramLabel = "SCENARIO", arity = "0..1", description = "${COMPLETION-CANDIDATES}")
  private Scenario scenario = Scenario.HELIDON;

  @Option(
      names = "--step",
      description = {
        "all; or one of start, warm, measure and stop, with the servers left running in between;",
        "or cold, which starts the last peer anew for each round and loads it at once."
      })
  private Step step = Step.ALL;

  @Option(
      names = "--peer",
      showDefaultValue = CommandLine.Help.Visibility.NEVER,
      description = {
        "Repeated: stock, platform, empty-agent, other-jdk, other-jdk-poller3, lazyloop[=OPTIONS], or another agent's JAR[=OPTIONS].",
        "Default: stock, platform for a mixed scenario, those of --other-jdk, and lazyloop with the scenario's options."
      })
  private List<String> peers = List.of();

  @Option(
      names = "--other-jdk",
      paramLabel = "HOME",
      description = "Another JDK, for the peers other-jdk and other-jdk-poller3.")
  private @Nullable Path otherJdkHome;

  @Option(
      names = "--load",
      paramLabel = "LOAD",
      split = ",",
      showDefaultValue = CommandLine.Help.Visibility.NEVER,
      description = {
        "Of flat, which finds the peak rate; busy, which is 60%% of the first peer's;",
        "light, which is a quarter of it, but at most 4,000 requests a second;",
        "mixed, for a mixed scenario; and fresh, the first 5 s of new JVMs.",
        "Default: flat,light, or flat,mixed."
      })
  private List<Pressure> loads = List.of();

  @Option(
      names = "--rounds",
      description = "How many turns each peer has. Default: 9, or 3 for mixed and fresh.")
  private @Nullable Integer rounds;

  @Option(
      names = "--seconds",
      description =
          "The length of a turn. Default: 1, or 5 for mixed. A fresh turn always lasts 5.")
  private @Nullable Integer seconds;

  @Option(
      names = "--warm",
      description = "The most seconds to wait for the JIT compilers to be quiet.")
  private int warmSeconds = 55;

  @Option(
      names = "--connections",
      description = "Clients, each with one request in flight. The mixed load has 128.")
  private int connections = USUAL_CONNECTIONS;

  @Option(names = "--heap", description = "fixed, which is 512 MB; or default, with no heap flags.")
  private Heap heap = Heap.FIXED;

  @Option(
      names = "--one-cpu",
      description = "Gives the servers one CPU, and the clients and databases another.")
  private boolean oneCpu;

  @Option(names = "--jvm", description = "Repeated: an option for every peer's JVM.")
  private List<String> jvmOptions = List.of();

  @Mixin private CommonOptions common = new CommonOptions();

  public static void main(String[] args) {
    System.exit(
        new CommandLine(new Bench())
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setExecutionExceptionHandler(
                (failure, command, _) -> {
                  command.getErr().println("bench-frameworks: " + failure.getMessage());
                  return 1;
                })
            .execute(args));
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    if ((rounds != null && rounds < 1)
        || (seconds != null && seconds < 1)
        || connections < 1
        || warmSeconds < 0) {
      throw new IllegalArgumentException("rounds, seconds and connections must be positive");
    } else if (oneCpu && !Pinning.isPossible()) {
      throw new IllegalArgumentException("--one-cpu needs Linux, taskset and a second CPU");
    }
    if (step == Step.COLD && scenario.application == Application.GRPC) {
      throw new IllegalArgumentException("the clients of --step cold do not speak gRPC");
    }
    Set<Pressure> chosen = chosenLoads();
    OtherJdk otherJdk = otherJdkHome == null ? null : OtherJdk.at(otherJdkHome);
    try (Pinning pinning = oneCpu ? new Pinning() : null) {
      var lineup =
          new Lineup(
              scenario,
              peers.isEmpty() ? usualPeers(otherJdk) : peers,
              allJvmOptions(),
              otherJdk,
              pinning);
      Path saved = Checkout.HARNESS.resolve(scenario + ".servers");
      return step == Step.ALL || step == Step.COLD || step == Step.START
          ? startAndRun(lineup, chosen, saved)
          : resume(lineup, chosen, saved);
    }
  }

  private Set<Pressure> chosenLoads() {
    if (loads.isEmpty()) {
      return EnumSet.of(Pressure.FLAT, scenario.isMixed() ? Pressure.MIXED : Pressure.LIGHT);
    } else if (loads.contains(Pressure.MIXED) && !scenario.isMixed()) {
      throw new IllegalArgumentException(
          scenario + " has no slow requests: try " + Scenario.SPRING_MIXED);
    } else if (loads.contains(Pressure.FRESH) && step != Step.ALL) {
      throw new IllegalArgumentException("the fresh load starts its own servers, and has no steps");
    }
    return EnumSet.copyOf(loads);
  }

  private List<String> usualPeers(@Nullable OtherJdk otherJdk) {
    List<String> usual = new ArrayList<>(List.of(Peers.STOCK));
    if (scenario.isMixed()) {
      usual.add(Peers.PLATFORM);
    }
    if (otherJdk != null) {
      usual.add(Peers.OTHER_JDK);
      if (otherJdk.hasPollerPerCarrier()) {
        usual.add(Peers.OTHER_JDK_POLLER3);
      }
    }
    usual.add(
        Peers.LAZYLOOP + (scenario.agentOptions.isEmpty() ? "" : "=" + scenario.agentOptions));
    return usual;
  }

  private List<String> allJvmOptions() {
    List<String> all = new ArrayList<>(heap == Heap.FIXED ? Application.FIXED_HEAP : List.of());
    if (oneCpu && jvmOptions.stream().noneMatch(option -> option.matches("-XX:\\+Use\\w+GC"))) {
      // On one CPU some JDKs would choose another collector.
      all.add("-XX:+UseG1GC");
    }
    all.addAll(jvmOptions);
    return all;
  }

  private int startAndRun(Lineup lineup, Set<Pressure> chosen, Path saved)
      throws IOException, InterruptedException {
    if (step == Step.START && Files.exists(saved)) {
      throw new IllegalStateException("servers were started before: use --step stop first");
    }
    Rig rig = new Rig();
    Thread cleanUp = new Thread(() -> close(rig));
    Runtime.getRuntime().addShutdownHook(cleanUp);
    List<String> prepared = scenario.prepare(rig);
    if (step == Step.COLD) {
      return startCold(rig, lineup, prepared);
    }
    var measurement = new Measurement(rig, lineup, connections, rounds, seconds);
    boolean clean =
        !chosen.remove(Pressure.FRESH) || keep(measurement.compareFresh(prepared), lineup);
    if (chosen.isEmpty()) {
      return clean ? 0 : 1;
    }
    for (String peer : lineup.peers()) {
      Server server = lineup.start(rig, peer, prepared);
      System.err.println(peer + ": pid " + server.process().pid() + ", port " + server.port());
    }
    if (step == Step.START) {
      rig.save(saved);
      Runtime.getRuntime().removeShutdownHook(cleanUp);
      return 0;
    }
    measurement.warmUp(Duration.ofSeconds(warmSeconds));
    return measure(measurement, lineup, chosen) && clean ? 0 : 1;
  }

  private int resume(Lineup lineup, Set<Pressure> chosen, Path saved)
      throws IOException, InterruptedException {
    if (!Files.exists(saved)) {
      throw new IllegalStateException("no servers run: use --step start first");
    }
    Rig rig = Rig.load(saved);
    if (step == Step.STOP) {
      rig.close();
      Files.delete(saved);
      return 0;
    }
    var measurement = new Measurement(rig, lineup, connections, rounds, seconds);
    if (step == Step.WARM) {
      measurement.warmUp(Duration.ofSeconds(warmSeconds));
      return 0;
    }
    return measure(measurement, lineup, chosen) ? 0 : 1;
  }

  /** Returns whether every request succeeded. */
  private boolean measure(Measurement measurement, Lineup lineup, Set<Pressure> chosen)
      throws IOException {
    boolean clean = true;
    for (Pressure load : chosen) {
      clean &= keep(measurement.compare(load), lineup);
    }
    return clean;
  }

  /**
   * Adds figures against stock to the report, unless a request failed. Returns whether none did.
   */
  private boolean keep(Comparison comparison, Lineup lineup) throws IOException {
    List<String> compared = lineup.peers();
    if (comparison.errors() > 0) {
      System.err.println(comparison.errors() + " requests failed, so these figures are not kept.");
      return false;
    } else if (compared.getFirst().equals(Peers.STOCK)) {
      for (String peer : compared.subList(1, compared.size())) {
        common
            .report()
            .add(subject(), Peers.label(peer, lineup.otherJdk()), comparison.summary(peer));
      }
    }
    return true;
  }

  /** Names the scenario, and whatever sets this measurement of it apart from the usual one. */
  private String subject() {
    return "`"
        + scenario
        + "`"
        + (oneCpu ? ", one CPU" : "")
        + (heap == Heap.DEFAULT ? ", no heap flags" : "")
        + (connections == USUAL_CONNECTIONS ? "" : ", " + connections + " clients")
        + (jvmOptions.isEmpty() ? "" : ", `" + String.join(" ", jvmOptions) + "`");
  }

  private int startCold(Rig rig, Lineup lineup, List<String> prepared)
      throws IOException, InterruptedException {
    String path = scenario.requests().path();
    for (int round = 1; round <= (rounds != null ? rounds : COLD_STARTS); round++) {
      Server server = lineup.start(rig, lineup.peers().getLast(), prepared);
      long slowestMillis = Stampede.slowest(server, path, connections).toMillis();
      if (!server.stop()) {
        throw new IllegalStateException("the server did not stop:\n" + server.output());
      }
      System.out.printf("start %d: all answered, the slowest in %d ms%n", round, slowestMillis);
    }
    return 0;
  }

  private static void close(Rig rig) {
    try {
      rig.close();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
