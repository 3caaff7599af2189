package io.lazyloop.samples.demo;

import io.lazyloop.samples.load.BlockingServer;
import io.lazyloop.samples.load.ChildProcess;
import io.lazyloop.samples.load.Load;
import io.lazyloop.samples.load.LoadGenerator;
import io.lazyloop.samples.load.Median;
import io.lazyloop.samples.load.ServerProcess;
import io.lazyloop.samples.load.ServerProcess.Measurement;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.function.ToDoubleFunction;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

/** Runs {@link BlockingServer} with and without the agent, and prints what each costs. */
@Command(
    name = "demo",
    description = "Compares one blocking server on stock virtual threads and on lazyloop.",
    showDefaultValues = true)
public final class Demo implements Callable<Integer> {
  private static final int HOGS = 2 * Runtime.getRuntime().availableProcessors();
  private static final int MAX_WARM_UP_TURNS = 4;
  private static final List<Scene> SCENES =
      List.of(
          new Scene("alone", Load.paced(64, 20_000), 0),
          new Scene("beside " + HOGS + " CPU hogs", Load.paced(64, 1_000), HOGS));

  private record Scene(String title, Load load, int hogs) {}

  private record Comparison(Scene scene, List<Measurement> stock, List<Measurement> lazyloop) {}

  @Option(names = "--agent", paramLabel = "JAR", description = "The agent's jar.")
  private Path agent = Path.of("agent", "target", "lazyloop.jar");

  @Option(names = "--rounds", paramLabel = "N", description = "Turns of each server in a scene.")
  private int rounds = 5;

  @Option(names = "--turn-millis", paramLabel = "MS", description = "The length of a turn.")
  private int turnMillis = 1000;

  private final PrintWriter out = new PrintWriter(System.out, true, System.out.charset());

  @Override
  public Integer call() {
    if (!Files.isRegularFile(agent)) {
      System.err.println("No agent at " + agent + ": run scripts/demo, or pass --agent.");
      return ExitCode.USAGE;
    } else if (rounds < 1 || turnMillis < 1) {
      System.err.println("--rounds and --turn-millis must be at least 1.");
      return ExitCode.USAGE;
    }
    out.println("One blocking echo server with a virtual thread per connection, in two JVMs.");
    out.println("The only difference: -javaagent:" + agent);
    try (var stock = start("stock", List.of());
        var lazyloop = start("lazyloop", List.of("-javaagent:" + agent + "=strict=true"))) {
      compare(stock, lazyloop);
      return ExitCode.OK;
    } catch (IOException e) {
      System.err.println("The demo failed: " + e.getMessage());
      return ExitCode.SOFTWARE;
    }
  }

  private static ServerProcess start(String name, List<String> jvmOptions) throws IOException {
    return new ServerProcess(name, ChildProcess.java(jvmOptions, BlockingServer.class));
  }

  private void compare(ServerProcess stock, ServerProcess lazyloop) throws IOException {
    String greenThread = lazyloop.describeThread();
    out.println("\nA thread of each server, with its carrier:");
    out.println("  stock     " + stock.describeThread());
    out.println("  lazyloop  " + greenThread);
    if (!greenThread.contains("@lazyloop-carrier-")) {
      throw new IOException("the agent did not take over the server's virtual threads");
    }
    out.println("\nWarming up");
    for (ServerProcess server : List.of(stock, lazyloop)) {
      for (Load load : List.of(Load.flatOut(64, 64), SCENES.getFirst().load())) {
        server.warmUp(server.port(), load, Duration.ofMillis(turnMillis), MAX_WARM_UP_TURNS);
      }
    }
    var comparisons = new ArrayList<Comparison>();
    for (Scene scene : SCENES) {
      comparisons.add(play(scene, stock, lazyloop));
    }
    printf("%n%-38s %10s %10s   %s%n", "Median of " + rounds, "stock", "lazyloop", "lazyloop is");
    for (Comparison comparison : comparisons) {
      out.println(describe(comparison.scene()));
      printRow(comparison, "CPU per request, us", Measurement::cpuMicrosPerRequest);
      printRow(comparison, "p99 latency, ms", turn -> turn.tally().latencyMillis(99));
    }
    out.println("\nA hog is a virtual thread that computes for 100 ms at a time.");
    out.println("CPU is the whole server's, less the hogs'. Every reply was checked.");
  }

  /** The servers take turns, since a machine's speed drifts within seconds. */
  private Comparison play(Scene scene, ServerProcess stock, ServerProcess lazyloop)
      throws IOException {
    var comparison = new Comparison(scene, new ArrayList<>(), new ArrayList<>());
    printf("%s: round", describe(scene));
    for (int round = 1; round <= rounds; round++) {
      printf(" %d", round);
      comparison.stock().add(turn(stock, scene));
      comparison.lazyloop().add(turn(lazyloop, scene));
    }
    out.println();
    return comparison;
  }

  private Measurement turn(ServerProcess server, Scene scene) throws IOException {
    try (var generator = LoadGenerator.connect(server.port(), scene.load())) {
      return server.measure(generator, Duration.ofMillis(turnMillis), scene.hogs());
    }
  }

  private static String describe(Scene scene) {
    return String.format(Locale.ROOT, "%,d requests/s %s", scene.load().perSecond(), scene.title());
  }

  private void printRow(Comparison comparison, String label, ToDoubleFunction<Measurement> figure) {
    double stock = Median.of(comparison.stock().stream().mapToDouble(figure));
    double lazyloop = Median.of(comparison.lazyloop().stream().mapToDouble(figure));
    printf(
        "  %-36s %10.2f %10.2f   %.1fx %s%n",
        label,
        stock,
        lazyloop,
        Math.max(stock / lazyloop, lazyloop / stock),
        lazyloop <= stock ? "lower" : "higher");
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation is not a dependency.
  private void printf(String format, Object... arguments) {
    out.printf(Locale.ROOT, format, arguments);
  }
}
