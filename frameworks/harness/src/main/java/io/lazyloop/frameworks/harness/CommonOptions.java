package io.lazyloop.frameworks.harness;

import java.nio.file.Path;
import picocli.CommandLine.Option;

/** The options of every command of {@code scripts/bench-frameworks}. */
final class CommonOptions {
  @Option(
      names = "--out",
      paramLabel = "FOLDER",
      description = "Where figures against stock add up.")
  private Path out = Path.of("bench-results", "frameworks");

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Shows this.")
  boolean help;

  Report report() {
    return new Report(out);
  }
}
