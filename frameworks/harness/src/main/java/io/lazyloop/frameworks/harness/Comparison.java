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
  private static final ToDoubleFunction<Turn> RATE = turn -> turn.answers().perSecond();
  private static final ToDoubleFunction<Turn> P99 = turn -> turn.answers().p99Millis();
  private static final ToDoubleFunction<Turn> SLOW_P99 = turn -> turn.answers().slowP99Millis();

  long errors() {
    return peers.stream().mapToLong(this::errorsOf).sum();
  }

  double perSecond(String peer) {
    return rounds.series(peer, RATE).median();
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
              Column.PEAK_RATE, both("%,.0f", peer, RATE),
              Column.PEAK_RATIO, withRange(ratio(peer, RATE)),
              Column.FLAT_CPU, both("%.1f", peer, Turn::cpuMicros),
              Column.FLAT_CHEAPER, withRange(cheaper(peer)),
              Column.FLAT_P99, median("%.2f", ratio(peer, P99)));
      case BUSY -> Map.of(Column.BUSY_P99, median("%.2f", ratio(peer, P99)));
      case LIGHT ->
          Map.of(
              Column.LIGHT_CPU, both("%.1f", peer, Turn::cpuMicros),
              Column.LIGHT_CHEAPER, withRange(cheaper(peer)),
              Column.LIGHT_P99, median("%.2f", ratio(peer, P99)));
      case MIXED ->
          Map.of(
              Column.QUICK_P99, both("%.1f", peer, P99),
              Column.SLOW_P99, both("%.0f", peer, SLOW_P99));
      case FRESH ->
          Map.of(
              Column.FRESH_RATE, both("%,.0f", peer, RATE),
              Column.FRESH_RATIO, withRange(ratio(peer, RATE)));
    };
  }

  private List<String> row(String peer) {
    return List.of(
        peer,
        median("%.0f", rounds.series(peer, RATE)),
        withRange(ratio(peer, RATE)),
        median("%.1f", rounds.series(peer, Turn::cpuMicros)),
        withRange(cheaper(peer)),
        median("%.2f", rounds.series(peer, turn -> turn.answers().p50Millis())),
        median("%.2f", rounds.series(peer, P99)),
        withRange(ratio(peer, P99)),
        median("%.0f", rounds.series(peer, SLOW_P99)),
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
