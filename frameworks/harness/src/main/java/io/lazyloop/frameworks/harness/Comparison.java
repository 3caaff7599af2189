package io.lazyloop.frameworks.harness;

import io.lazyloop.testkit.MarkdownPage;
import io.lazyloop.testkit.Rounds;
import io.lazyloop.testkit.Series;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** The figures of a measurement under one load. Its ratios are against the first peer. */
record Comparison(Pressure load, List<String> peers, Rounds<String, Turn> rounds) {
  long errors() {
    return peers.stream().mapToLong(this::errorsOf).sum();
  }

  double perSecond(String peer) {
    return rounds.series(peer, Turn::perSecond).median();
  }

  String table() {
    var rows = new ArrayList<List<String>>();
    rows.add(
        List.of(
            "peer",
            "requests/s",
            "rate ratio",
            "CPU µs",
            "cheaper",
            "p50 ms",
            "p99 ms",
            "p99 ratio",
            "slow p99 ms",
            "errors",
            "compilers"));
    peers.forEach(peer -> rows.add(row(peer)));
    if (load != Pressure.MIXED) {
      int slow = rows.getFirst().indexOf("slow p99 ms");
      rows.replaceAll(ArrayList::new);
      rows.forEach(row -> row.remove(slow));
    }
    return MarkdownPage.table(rows);
  }

  /** What the published tables say of a peer under this load. */
  Map<Column, String> summary(String peer) {
    return switch (load) {
      case FLAT ->
          Map.of(
              Column.PEAK_RATE, both("%,.0f", peer, Turn::perSecond),
              Column.PEAK_RATIO, withRange(ratio(peer, Turn::perSecond)),
              Column.FLAT_CPU, both("%.1f", peer, Turn::cpuMicros),
              Column.FLAT_CHEAPER, withRange(cheaper(peer)),
              Column.FLAT_P99, median("%.2f", ratio(peer, Turn::p99Millis)));
      case BUSY -> Map.of(Column.BUSY_P99, median("%.2f", ratio(peer, Turn::p99Millis)));
      case LIGHT ->
          Map.of(
              Column.LIGHT_CPU, both("%.1f", peer, Turn::cpuMicros),
              Column.LIGHT_CHEAPER, withRange(cheaper(peer)),
              Column.LIGHT_P99, median("%.2f", ratio(peer, Turn::p99Millis)));
      case MIXED ->
          Map.of(
              Column.QUICK_P99, both("%.1f", peer, Turn::p99Millis),
              Column.SLOW_P99, both("%.0f", peer, Turn::slowP99Millis));
      case FRESH ->
          Map.of(
              Column.FRESH_RATE, both("%,.0f", peer, Turn::perSecond),
              Column.FRESH_RATIO, withRange(ratio(peer, Turn::perSecond)));
    };
  }

  private List<String> row(String peer) {
    return List.of(
        peer,
        median("%.0f", rounds.series(peer, Turn::perSecond)),
        withRange(ratio(peer, Turn::perSecond)),
        median("%.1f", rounds.series(peer, Turn::cpuMicros)),
        withRange(cheaper(peer)),
        median("%.2f", rounds.series(peer, turn -> turn.answers().p50Millis())),
        median("%.2f", rounds.series(peer, Turn::p99Millis)),
        withRange(ratio(peer, Turn::p99Millis)),
        median("%.0f", rounds.series(peer, Turn::slowP99Millis)),
        Long.toString(errorsOf(peer)),
        median("%.0f%%", rounds.series(peer, turn -> 100 * turn.compilerShare())));
  }

  private Series cheaper(String peer) {
    return rounds
        .series(peers.getFirst(), Turn::cpuMicros)
        .dividedBy(rounds.series(peer, Turn::cpuMicros));
  }

  private Series ratio(String peer, ToDoubleFunction<Turn> figure) {
    return rounds.series(peer, figure).dividedBy(rounds.series(peers.getFirst(), figure));
  }

  private String both(String format, String peer, ToDoubleFunction<Turn> figure) {
    return median(format, rounds.series(peers.getFirst(), figure))
        + " / "
        + median(format, rounds.series(peer, figure));
  }

  static String median(String format, Series series) {
    return String.format(Locale.ROOT, format, series.median());
  }

  static String withRange(Series ratios) {
    return String.format(
        Locale.ROOT, "%.2f (%.2f to %.2f)", ratios.median(), ratios.min(), ratios.max());
  }

  private long errorsOf(String peer) {
    return rounds.of(peer).stream().mapToLong(turn -> turn.answers().errors()).sum();
  }
}
