package io.lazyloop.jmh.suite;

import io.lazyloop.jmh.parity.Program;
import io.lazyloop.testkit.ChildJvm;
import io.lazyloop.testkit.Rounds;
import io.lazyloop.testkit.Series;
import io.lazyloop.testkit.load.Work;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The command line of {@code scripts/bench --parity}. */
@Command(
    name = "scripts/bench --parity",
    description = {
      "Runs ordinary programs in fresh JVMs: on stock, with an empty agent, and under lazyloop.",
      "Exits with 1 if one fails, or if lazyloop takes over 1.2 times as long as both others."
    },
    sortOptions = false,
    usageHelpWidth = 100)
@SuppressWarnings({"FieldCanBeFinal", "FieldCanBeLocal"}) // picocli writes the fields.
public final class Parity implements Callable<Integer> {
  private static final double LIMIT = 1.2;
  private static final List<Peer> PEERS = List.of(Peer.STOCK, Peer.EMPTY_AGENT, Peer.LAZYLOOP);

  @Parameters(
      paramLabel = "PROGRAM",
      split = ",",
      description = "Programs or groups of them, as --list shows. Default: all.")
  private List<String> names = List.of();

  @Option(names = "--rounds", paramLabel = "N", description = "Runs of each. Default: 5.")
  private int rounds = 5;

  @Option(names = "--agent", paramLabel = "JAR[=OPTIONS]", description = "The agent to measure.")
  private String agent = "agent/target/lazyloop.jar";

  @Option(names = "--list", description = "List the programs.")
  private boolean list;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  @SuppressWarnings("UnusedVariable")
  private boolean help;

  @Spec
  @SuppressWarnings("NullAway.Init")
  private CommandSpec spec;

  public static void main(String[] args) {
    System.exit(new CommandLine(new Parity()).setOverwrittenOptionsAllowed(true).execute(args));
  }

  @Override
  public Integer call() throws IOException {
    List<Program> programs = programs();
    if (list) {
      programs.forEach(p -> System.out.printf("%-26s %s%n", p.name(), p.description()));
      return ExitCode.OK;
    }
    String[] jarAndOptions = agent.split("=", 2);
    Path jar = Path.of(jarAndOptions[0]);
    if (!Files.isRegularFile(jar)) {
      throw usage("There is no agent at " + jar + ".");
    } else if (rounds < 1) {
      throw usage("--rounds must be at least 1.");
    }
    String options = jarAndOptions.length > 1 ? jarAndOptions[1] : "";
    try (var launcher =
        new Launcher(jar, options, null, Path.of(System.getProperty("java.io.tmpdir")))) {
      return compare(programs, launcher);
    }
  }

  private int compare(List<Program> programs, Launcher launcher) {
    long steps = Work.stepsIn(Duration.ofMillis(1));
    System.out.printf(
        "%-26s %15s %15s %15s %8s %8s%n",
        "ms, ± half the range", "stock", "empty agent", "lazyloop", "/ stock", "/ empty");
    var worse = new ArrayList<String>();
    for (Program program : programs) {
      String name = program.name();
      System.out.printf("%-26s", name);
      try {
        Rounds<Peer, Double> times =
            Rounds.play(PEERS, rounds, peer -> time(name, peer, steps, launcher));
        System.out.println(row(times));
        if (isWorse(times)) {
          worse.add(name);
        }
      } catch (IOException e) {
        System.out.println(" FAILED: " + e.getMessage());
        worse.add(name);
      }
    }
    System.out.printf(
        "%d of %d are level with stock.%s%n",
        programs.size() - worse.size(),
        programs.size(),
        worse.isEmpty() ? "" : " Not level: " + String.join(" ", worse));
    return worse.isEmpty() ? ExitCode.OK : ExitCode.SOFTWARE;
  }

  private static double time(String name, Peer peer, long steps, Launcher launcher)
      throws IOException {
    List<String> options = launcher.jvmOptions(peer);
    options.add("-D" + Program.STEPS_PROPERTY + "=" + steps);
    // The launcher then removes the files of a program that was killed.
    options.add("-Djava.io.tmpdir=" + launcher.scratchFile(""));
    try (var child =
        ChildJvm.answering(options, Program.class, name).named(peer.toString()).start()) {
      return Double.parseDouble(child.readLine());
    }
  }

  private static String row(Rounds<Peer, Double> times) {
    var row = new StringBuilder();
    for (Peer peer : PEERS) {
      Series millis = times.series(peer, Double::doubleValue);
      row.append(" %9.3f ±%3.0f%%".formatted(millis.median(), 100 * millis.spread()));
    }
    row.append(" %7.2fx".formatted(slowdown(times, Peer.STOCK)));
    row.append(" %7.2fx".formatted(slowdown(times, Peer.EMPTY_AGENT)));
    return row + (isWorse(times) ? "  WORSE" : "");
  }

  /** A loss that the empty agent shares is the JVM's price for any agent. */
  static boolean isWorse(Rounds<Peer, Double> times) {
    return slowdown(times, Peer.STOCK) > LIMIT && slowdown(times, Peer.EMPTY_AGENT) > LIMIT;
  }

  private static double slowdown(Rounds<Peer, Double> times, Peer baseline) {
    Series ours = times.series(Peer.LAZYLOOP, Double::doubleValue);
    return ours.dividedBy(times.series(baseline, Double::doubleValue)).median();
  }

  private List<Program> programs() {
    List<Program> all = Program.all();
    for (String name : names) {
      if (all.stream().noneMatch(program -> Catalogue.selects(name, program.name()))) {
        throw usage("There is no program '" + name + "'. --list shows them.");
      }
    }
    return all.stream()
        .filter(
            p -> names.isEmpty() || names.stream().anyMatch(n -> Catalogue.selects(n, p.name())))
        .toList();
  }

  private ParameterException usage(String message) {
    return new ParameterException(spec.commandLine(), message);
  }
}
