package io.lazyloop.frameworks.harness;

import io.lazyloop.testkit.Rounds;
import io.lazyloop.testkit.Series;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command behind {@code scripts/bench-frameworks programs}. */
@Command(
    name = "programs",
    showDefaultValues = true,
    sortOptions = false,
    description = "Compares the CPU time of whole programs, from start to exit, and their results.")
final class ProgramBench implements Callable<Integer> {
  @Parameters(paramLabel = "PROGRAM", description = "Which to run.")
  private List<Program> programs = List.of(Program.values());

  @Option(names = "--peer", description = "Repeated, as for a scenario.")
  private List<String> peers = List.of("stock", "lazyloop=threads=all");

  @Option(names = "--rounds", description = "How many runs each peer has.")
  private int rounds = 3;

  @Option(
      names = "--size",
      description = "Messages for each client, or classes in each module, if not the usual.")
  private @Nullable Integer size;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Shows this.")
  boolean help;

  @Override
  public Integer call() throws IOException {
    if (rounds < 1 || (size != null && size < 1)) {
      throw new IllegalArgumentException("rounds and size must be positive");
    }
    Peers.requireDistinct(peers);
    System.out.println("| program | peer | CPU s | cost (range) |\n|---|---|---|---|");
    for (Program program : programs) {
      compare(program, Rounds.play(peers, rounds, peer -> run(program, peer)));
    }
    return 0;
  }

  private Program.Run run(Program program, String peer) throws IOException {
    try (Rig rig = new Rig()) {
      return program.run(
          rig, size == null ? program.measuredSize : size, Peers.jvmOptions(rig, peer));
    }
  }

  private void compare(Program program, Rounds<String, Program.Run> runs) {
    List<String> results =
        peers.stream()
            .flatMap(peer -> runs.of(peer).stream())
            .map(Program.Run::result)
            .distinct()
            .toList();
    if (results.size() > 1) {
      throw new IllegalStateException(program + " gave different results: " + results);
    }
    for (String peer : peers) {
      Series cpu = runs.series(peer, Program.Run::cpuSeconds);
      Series cost = cpu.dividedBy(runs.series(peers.getFirst(), Program.Run::cpuSeconds));
      System.out.printf(
          Locale.ROOT,
          "| %s | %s | %.1f | %.2f (%.2f to %.2f) |%n",
          program,
          peer,
          cpu.median(),
          cost.median(),
          cost.min(),
          cost.max());
    }
  }
}
