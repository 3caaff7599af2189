package io.lazyloop.frameworks.harness;

import io.lazyloop.testkit.Rounds;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command behind {@code scripts/bench-frameworks}. */
@Command(
    name = "bench-frameworks",
    showDefaultValues = true,
    sortOptions = false,
    subcommands = ProgramBench.class,
    description = "Compares a server's CPU per request and its p99 with and without the agent.")
public final class Bench implements Callable<Integer> {
  enum Step {
    ALL,
    START,
    WARM,
    MEASURE,
    STOP,
    COLD
  }

  enum Load {
    FLAT,
    LIGHT
  }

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
        "Repeated: stock, lazyloop[=OPTIONS], or another agent's JAR[=OPTIONS].",
        "Default: stock, and lazyloop with the scenario's options."
      })
  private List<String> peers = List.of();

  @Option(
      names = "--load",
      split = ",",
      description =
          "flat, light or both. Light is 4,000 requests a second, or a quarter of the first peer's capacity if that is less.")
  private List<Load> loads = List.of(Load.FLAT, Load.LIGHT);

  @Option(names = "--rounds", description = "How many turns each peer has.")
  private int rounds = 7;

  @Option(names = "--seconds", description = "The length of a turn.")
  private int seconds = 2;

  @Option(
      names = "--warm",
      description = "The most seconds to wait for the JIT compilers to be quiet.")
  private int warmSeconds = 180;

  @Option(names = "--connections", description = "Clients, each with one request in flight.")
  private int connections = 64;

  @Option(names = "--jvm", description = "Repeated: an option for every peer's JVM.")
  private List<String> jvmOptions = List.of();

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Shows this.")
  boolean help;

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
    if (rounds < 1 || seconds < 1 || connections < 1 || warmSeconds < 0) {
      throw new IllegalArgumentException("rounds, seconds and connections must be positive");
    }
    if (peers.isEmpty()) {
      String options = scenario.agentOptions;
      peers = List.of("stock", options.isEmpty() ? "lazyloop" : "lazyloop=" + options);
    }
    Peers.requireDistinct(peers);
    Path saved = Checkout.HARNESS.resolve(scenario + ".servers");
    if (step == Step.ALL || step == Step.COLD || step == Step.START) {
      return runFresh(saved);
    }
    if (!Files.exists(saved)) {
      throw new IllegalStateException("no servers run: use --step start first");
    }
    Rig rig = Rig.load(saved);
    switch (step) {
      case WARM -> warm(rig);
      case MEASURE -> {
        return measure(rig);
      }
      default -> {
        rig.close();
        Files.delete(saved);
      }
    }
    return 0;
  }

  private int runFresh(Path saved) throws IOException, InterruptedException {
    if (step == Step.START && Files.exists(saved)) {
      throw new IllegalStateException("servers were started before: use --step stop first");
    }
    Rig rig = new Rig();
    Thread cleanUp = new Thread(() -> close(rig));
    Runtime.getRuntime().addShutdownHook(cleanUp);
    List<String> options = new ArrayList<>(scenario.prepare(rig));
    // A compiler's thread that ended would take its CPU time out of the count.
    options.add("-XX:-UseDynamicNumberOfCompilerThreads");
    options.addAll(jvmOptions);
    if (step == Step.COLD) {
      return startCold(rig, options);
    }
    for (String peer : peers) {
      Server server = start(rig, peer, options);
      System.err.println(
          peer + ": pid " + server.process().pid() + ", " + server.uri(scenario.path));
    }
    if (step == Step.START) {
      rig.save(saved);
      Runtime.getRuntime().removeShutdownHook(cleanUp);
      return 0;
    }
    warm(rig);
    return measure(rig);
  }

  private Server start(Rig rig, String peer, List<String> common)
      throws IOException, InterruptedException {
    List<String> options = new ArrayList<>(common);
    options.addAll(Peers.jvmOptions(rig, peer));
    return scenario.application.start(rig, peer, options);
  }

  private Target target(Rig rig, String peer) {
    return new Target(rig, rig.server(peer), scenario.path, connections);
  }

  private void warm(Rig rig) throws IOException, InterruptedException {
    Map<String, Target> targets = new LinkedHashMap<>();
    peers.forEach(peer -> targets.put(peer, target(rig, peer)));
    WarmUp.run(targets, Duration.ofSeconds(warmSeconds));
  }

  private int measure(Rig rig) throws IOException {
    List<Comparison> results = new ArrayList<>();
    if (loads.contains(Load.FLAT)) {
      results.add(compare(rig, "flat out", peer -> target(rig, peer).flatOut(seconds)));
    }
    if (loads.contains(Load.LIGHT)) {
      double capacity =
          results.isEmpty()
              ? target(rig, peers.getFirst()).flatOut(seconds).answers().perSecond()
              : results.getFirst().perSecond(peers.getFirst());
      int rate = Target.lightRate(capacity);
      results.add(compare(rig, "light", peer -> target(rig, peer).paced(rate, seconds)));
    }
    for (String peer : peers.subList(1, peers.size())) {
      String options = peer.contains("=") ? "`" + peer.split("=", 2)[1] + "`" : "default";
      System.out.printf("| `%s` | %s |", scenario, options);
      results.forEach(result -> System.out.print(result.summary(peer)));
      System.out.println();
    }
    return results.stream().allMatch(result -> result.errors() == 0) ? 0 : 1;
  }

  private Comparison compare(Rig rig, String load, Rounds.Turn<String, Turn, IOException> turns)
      throws IOException {
    Rounds<String, Turn> played =
        Rounds.play(
            peers,
            rounds,
            peer -> {
              Turn turn = turns.take(peer);
              if (turn.answers().count() == 0) {
                throw new IOException(peer + " answered no request:\n" + rig.server(peer).output());
              }
              return turn;
            });
    Comparison comparison = new Comparison(peers, played);
    System.out.printf(
        "%s, %s: %d connections, %d rounds of %d s%n%n%s%n",
        scenario, load, connections, rounds, seconds, comparison.table());
    return comparison;
  }

  private int startCold(Rig rig, List<String> options) throws IOException, InterruptedException {
    for (int round = 1; round <= rounds; round++) {
      Server server = start(rig, peers.getLast(), options);
      long slowestMillis = Stampede.slowest(server, scenario.path, connections).toMillis();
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
