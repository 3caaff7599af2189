package io.lazyloop.samples.demo;

import io.lazyloop.testkit.ChildJvm;
import io.lazyloop.testkit.Rounds;
import io.lazyloop.testkit.load.BlockingServer;
import io.lazyloop.testkit.load.Load;
import io.lazyloop.testkit.load.LoadGenerator;
import io.lazyloop.testkit.load.ServerProcess;
import io.lazyloop.testkit.load.ServerProcess.Measurement;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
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
  private static final List<Figure> FIGURES =
      List.of(
          new Figure("CPU per request, us", Measurement::cpuMicrosPerRequest),
          new Figure("p99 latency, ms", turn -> turn.tally().latencyMillis(99)));

  private record Scene(String title, Load load, int hogs) {}

  private record Figure(String label, ToDoubleFunction<Measurement> of) {}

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
    return new ServerProcess(ChildJvm.answering(jvmOptions, BlockingServer.class).named(name));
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
    var played = new LinkedHashMap<Scene, Rounds<ServerProcess, Measurement>>();
    for (Scene scene : SCENES) {
      printf("%s ", describe(scene));
      played.put(
          scene, Rounds.play(List.of(stock, lazyloop), rounds, server -> turn(server, scene)));
      out.println();
    }
    printf("%n%-38s %10s %10s   %s%n", "Median of " + rounds, "stock", "lazyloop", "lazyloop is");
    played.forEach(
        (scene, turns) -> {
          out.println(describe(scene));
          FIGURES.forEach(
              figure ->
                  printRow(
                      figure.label(),
                      turns.series(stock, figure.of()).median(),
                      turns.series(lazyloop, figure.of()).median()));
        });
    out.println("\nA hog is a virtual thread that computes for 100 ms at a time.");
    out.println("CPU is the whole server's, less the hogs'. Every reply was checked.");
  }

  private Measurement turn(ServerProcess server, Scene scene) throws IOException {
    printf(".");
    try (var generator = LoadGenerator.connect(server.port(), scene.load())) {
      return server.measure(generator, Duration.ofMillis(turnMillis), scene.hogs());
    }
  }

  private static String describe(Scene scene) {
    return String.format(Locale.ROOT, "%,d requests/s %s", scene.load().perSecond(), scene.title());
  }

  private void printRow(String label, double stock, double lazyloop) {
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
