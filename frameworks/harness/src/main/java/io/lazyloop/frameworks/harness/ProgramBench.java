package io.lazyloop.frameworks.harness;

import io.lazyloop.testkit.Rounds;
import io.lazyloop.testkit.Series;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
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

  @Option(
      names = "--peer",
      description = "Repeated: stock, empty-agent, lazyloop[=OPTIONS] or JAR[=OPTIONS].")
  private List<String> peers = List.of("stock", "lazyloop=threads=all");

  @Option(names = "--rounds", description = "How many runs each peer has.")
  private int rounds = 3;

  @Option(
      names = "--size",
      description = "Messages for each client, or classes in each module, if not the usual.")
  private @Nullable Integer size;

  @Mixin private CommonOptions common = new CommonOptions();

  @Override
  public Integer call() throws IOException {
    if (rounds < 1 || (size != null && size < 1)) {
      throw new IllegalArgumentException("rounds and size must be positive");
    }
    Peers.requireDistinct(peers);
    if (peers.contains(Peers.PLATFORM) || peers.stream().anyMatch(Peers::needsOtherJdk)) {
      throw new IllegalArgumentException(
          "programs run on this JDK, with the threads that they choose");
    }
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

  private void compare(Program program, Rounds<String, Program.Run> runs) throws IOException {
    List<String> results =
        peers.stream()
            .flatMap(peer -> runs.of(peer).stream())
            .map(Program.Run::result)
            .distinct()
            .toList();
    if (results.size() > 1) {
      throw new IllegalStateException(program + " gave different results: " + results);
    }
    Series base = runs.series(peers.getFirst(), Program.Run::cpuSeconds);
    for (String peer : peers) {
      Series cpu = runs.series(peer, Program.Run::cpuSeconds);
      String seconds = Comparison.median("%.1f", cpu);
      String cost = Comparison.withRange(cpu.dividedBy(base));
      System.out.printf("| %s | %s | %s | %s |%n", program, peer, seconds, cost);
      if (peers.getFirst().equals(Peers.STOCK) && !peer.equals(Peers.STOCK)) {
        String both = Comparison.median("%.1f", base) + " / " + seconds;
        common
            .report()
            .add(
                "`" + program + "`" + (size == null ? "" : ", size " + size),
                Peers.label(peer, null),
                Map.of(Column.PROGRAM_CPU, both, Column.PROGRAM_COST, cost));
      }
    }
  }
}
