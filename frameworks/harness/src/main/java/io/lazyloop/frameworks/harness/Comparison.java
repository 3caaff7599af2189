package io.lazyloop.frameworks.harness;

import io.lazyloop.testkit.Rounds;
import io.lazyloop.testkit.Series;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** The figures of a measurement under one load. Its ratios are against the first peer. */
record Comparison(List<String> peers, Rounds<String, Turn> rounds) {
  long errors() {
    return peers.stream().mapToLong(this::errorsOf).sum();
  }

  String table() {
    return """
        | peer | requests/s | CPU µs | cheaper (range) | p50 ms | p99 ms | p99 ratio | errors | compilers |
        |---|---|---|---|---|---|---|---|---|
        """
        + peers.stream().map(this::row).collect(Collectors.joining());
  }

  /** A peer's cells in the table of {@code docs/frameworks.md}: CPU, cheaper and the p99 ratio. */
  String summary(String peer) {
    return String.format(
        Locale.ROOT,
        " %.1f, %.1f | %s | %.2f |",
        cpu(peers.getFirst()).median(),
        cpu(peer).median(),
        cheaper(peer),
        p99Ratio(peer));
  }

  double perSecond(String peer) {
    return rounds.series(peer, turn -> turn.answers().perSecond()).median();
  }

  private String row(String peer) {
    return String.format(
        Locale.ROOT,
        "| %s | %.0f | %.1f | %s | %.2f | %.2f | %.2f | %d | %.0f%% |\n",
        peer,
        perSecond(peer),
        cpu(peer).median(),
        cheaper(peer),
        rounds.series(peer, turn -> turn.answers().p50Millis()).median(),
        p99(peer).median(),
        p99Ratio(peer),
        errorsOf(peer),
        100 * rounds.series(peer, Turn::compilerShare).median());
  }

  private String cheaper(String peer) {
    Series ratios = cpu(peers.getFirst()).dividedBy(cpu(peer));
    return String.format(
        Locale.ROOT, "%.2f (%.2f to %.2f)", ratios.median(), ratios.min(), ratios.max());
  }

  private double p99Ratio(String peer) {
    return p99(peer).dividedBy(p99(peers.getFirst())).median();
  }

  private Series cpu(String peer) {
    return rounds.series(peer, Turn::cpuMicros);
  }

  private Series p99(String peer) {
    return rounds.series(peer, turn -> turn.answers().p99Millis());
  }

  private long errorsOf(String peer) {
    return rounds.of(peer).stream().mapToLong(turn -> turn.answers().errors()).sum();
  }
}
