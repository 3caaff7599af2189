package io.lazyloop.samples.demo;

import io.lazyloop.testkit.ChildJvm;
import io.lazyloop.testkit.Machine;
import io.lazyloop.testkit.Rounds;
import io.lazyloop.testkit.load.BlockingServer;
import io.lazyloop.testkit.load.Load;
import io.lazyloop.testkit.load.LoadGenerator;
import io.lazyloop.testkit.load.ServerProcess;
import io.lazyloop.testkit.load.ServerProcess.Measurement;
import io.lazyloop.testkit.load.Work;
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
  private static final int MAX_WARM_UP_TURNS = 4;
  private static final Load MIXED = Load.mixed(2_000, Machine.CPUS);
  private static final List<Scene> SCENES =
      List.of(
          new Scene(
              "%,d requests/s, %d of them slow",
              MIXED,
              3,
              List.of(
                  new Figure("p99 of quick requests, ms", turn -> turn.tally().latencyMillis(99)),
                  new Figure(
                      "p99 of slow requests, ms", turn -> turn.tally().slowLatencyMillis(99)))),
          new Scene(
              "%,d requests/s, all quick",
              Load.paced(64, 20_000),
              1,
              List.of(
                  new Figure("CPU per request, us", Measurement::cpuMicrosPerRequest),
                  new Figure("p99 latency, ms", turn -> turn.tally().latencyMillis(99)))));

  /**
   * One load, and what is printed of it.
   *
   * @param title a format for the load's rate and that of its slow requests
   * @param stretch how many usual turns one of this scene lasts
   */
  private record Scene(String title, Load load, int stretch, List<Figure> figures) {}

  private record Figure(String label, ToDoubleFunction<Measurement> of) {}

  @Option(names = "--agent", paramLabel = "JAR", description = "The agent's jar.")
  private Path agent = Path.of("agent", "target", "lazyloop.jar");

  @Option(names = "--rounds", paramLabel = "N", description = "Turns of each server in a scene.")
  private int rounds = 5;

  @Option(
      names = "--turn-millis",
      paramLabel = "MS",
      description = "The length of a turn. One with slow requests is three times as long.")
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
    long slowSteps = Work.stepsIn(Load.SLOW_WORK);
    try (var stock = start("stock", List.of(), slowSteps);
        var lazyloop =
            start("lazyloop", List.of("-javaagent:" + agent + "=strict=true"), slowSteps)) {
      compare(stock, lazyloop);
      return ExitCode.OK;
    } catch (IOException e) {
      System.err.println("The demo failed: " + e.getMessage());
      return ExitCode.SOFTWARE;
    }
  }

  private static ServerProcess start(String name, List<String> jvmOptions, long slowSteps)
      throws IOException {
    return new ServerProcess(
        ChildJvm.answering(jvmOptions, BlockingServer.class, "0", Long.toString(slowSteps))
            .named(name));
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
      for (Load load : List.of(Load.flatOut(64, 64), SCENES.getLast().load(), MIXED)) {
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
          scene
              .figures()
              .forEach(
                  figure ->
                      printRow(
                          figure.label(),
                          turns.series(stock, figure.of()).median(),
                          turns.series(lazyloop, figure.of()).median()));
        });
    out.println(
        "\nA slow request computes for 50 ms before its echo. Those arrive at random, and need half of the CPUs.");
    out.println("CPU is the whole server's. Every reply was checked.");
  }

  private Measurement turn(ServerProcess server, Scene scene) throws IOException {
    printf(".");
    try (var generator = LoadGenerator.connect(server.port(), scene.load())) {
      return server.measure(generator, Duration.ofMillis(turnMillis).multipliedBy(scene.stretch()));
    }
  }

  private static String describe(Scene scene) {
    return String.format(
        Locale.ROOT, scene.title(), scene.load().perSecond(), scene.load().slowPerSecond());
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
