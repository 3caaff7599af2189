package io.lazyloop.frameworks.harness;

import io.lazyloop.testkit.Rounds;
import io.lazyloop.testkit.Series;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** The table of a measurement. Its ratios are against the first peer. */
record Comparison(List<String> peers, Rounds<String, WrkRun> rounds) {
  long errors() {
    return peers.stream().mapToLong(this::errorsOf).sum();
  }

  private long errorsOf(String peer) {
    return rounds.of(peer).stream().mapToLong(WrkRun::errors).sum();
  }

  String table() {
    return """
        | peer | requests/s | CPU µs | cheaper (range) | p50 ms | p99 ms | p99 ratio | errors |
        |---|---|---|---|---|---|---|---|
        """
        + peers.stream().map(this::row).collect(Collectors.joining());
  }

  private String row(String peer) {
    Series cpu = rounds.series(peer, WrkRun::cpuMicros);
    Series p99 = rounds.series(peer, WrkRun::p99Millis);
    Series cheaper = rounds.series(peers.getFirst(), WrkRun::cpuMicros).dividedBy(cpu);
    return String.format(
        Locale.ROOT,
        "| %s | %.0f | %.1f | %.2f (%.2f to %.2f) | %.2f | %.2f | %.2f | %d |\n",
        peer,
        rounds.series(peer, WrkRun::perSecond).median(),
        cpu.median(),
        cheaper.median(),
        cheaper.min(),
        cheaper.max(),
        rounds.series(peer, WrkRun::p50Millis).median(),
        p99.median(),
        p99.dividedBy(rounds.series(peers.getFirst(), WrkRun::p99Millis)).median(),
        errorsOf(peer));
  }
}
