package io.lazyloop.frameworks.harness;

import io.lazyloop.testkit.Rounds;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command behind {@code scripts/bench-frameworks}. */
@Command(
    name = "bench-frameworks",
    showDefaultValues = true,
    sortOptions = false,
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

  @Parameters(
      paramLabel = "SCENARIO",
      showDefaultValue = CommandLine.Help.Visibility.NEVER,
      description = "${COMPLETION-CANDIDATES}")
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
      description = "Repeated: stock, lazyloop[=OPTIONS], or another agent's JAR[=OPTIONS].")
  private List<String> peers = List.of("stock", "lazyloop");

  @Option(names = "--rounds", description = "How many turns each peer has.")
  private int rounds = 11;

  @Option(names = "--seconds", description = "The length of a turn.")
  private int seconds = 3;

  @Option(names = "--warm", description = "Seconds of warm-up for each peer, if not the usual.")
  private @Nullable Integer warmSeconds;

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
    if (rounds < 1 || seconds < 1 || connections < 1 || (warmSeconds != null && warmSeconds < 0)) {
      throw new IllegalArgumentException("rounds, seconds and connections must be positive");
    }
    if (peers.stream().distinct().count() < peers.size()) {
      throw new IllegalArgumentException("a peer is named twice in " + peers);
    }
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
    List<String> options = new ArrayList<>(jvmOptions);
    if (scenario.store != null) {
      options.add(scenario.store.start(rig));
    }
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
    if (!peer.equals("stock")) {
      String[] parts = peer.split("=", 2);
      Path jar = parts[0].equals("lazyloop") ? Checkout.AGENT : Path.of(parts[0]).toAbsolutePath();
      if (!Files.isRegularFile(jar)) {
        throw new IllegalArgumentException("bad peer '" + peer + "': there is no " + jar);
      }
      // A copy, so that a rebuild does not change the jar under the JVM. Strict, so that an agent
      // that cannot start is not measured as if it had.
      Path copy = Files.createTempDirectory(rig.folder(), "agent").resolve("agent.jar");
      Files.copy(jar, copy);
      options.add("-javaagent:" + copy + (parts.length > 1 ? "=" + parts[1] : ""));
      options.add("-Dlazyloop.strict=true");
    }
    return scenario.application.start(rig, peer, options);
  }

  private void warm(Rig rig) throws IOException {
    // In turns like the measured ones, so that opening and closing connections is compiled too.
    int total = warmSeconds == null ? scenario.warmSeconds : warmSeconds;
    for (int done = 0; done < total; done += seconds) {
      for (String peer : peers) {
        WrkRun.apply(rig, rig.server(peer), scenario.path, connections, seconds);
      }
    }
  }

  private int measure(Rig rig) throws IOException {
    Comparison comparison =
        new Comparison(peers, Rounds.play(peers, rounds, peer -> takeTurn(rig, peer)));
    System.out.printf(
        "%s: %d connections, %d rounds of %d s%n%n%s",
        scenario, connections, rounds, seconds, comparison.table());
    return comparison.errors() == 0 ? 0 : 1;
  }

  private WrkRun takeTurn(Rig rig, String peer) throws IOException {
    Server server = rig.server(peer);
    WrkRun run = WrkRun.apply(rig, server, scenario.path, connections, seconds);
    if (run.perSecond() == 0) {
      throw new IOException(peer + " answered no request:\n" + server.output());
    }
    return run;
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
