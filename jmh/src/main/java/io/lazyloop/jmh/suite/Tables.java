package io.lazyloop.jmh.suite;

import static io.lazyloop.jmh.suite.Peer.EMPTY_AGENT;
import static io.lazyloop.jmh.suite.Peer.LAZYLOOP;
import static io.lazyloop.jmh.suite.Peer.STOCK;

import io.lazyloop.testkit.MarkdownPage;
import java.math.BigDecimal;
import java.math.MathContext;
import java.text.DecimalFormat;
import java.text.DecimalFormatSymbols;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The report's Markdown tables. */
final class Tables {
  /** A figure 10% higher than the other peer's. */
  private static final double LOSS = 1 / 1.1;

  private Tables() {}

  static String of(Workload workload, Results results) {
    var rows = new ArrayList<List<String>>();
    rows.add(row(workload.axis(), "", results.peers().stream().map(Peer::toString)));
    for (Metric metric : results.metrics()) {
      for (String point : results.points()) {
        Stream<String> cells = results.peers().stream().map(p -> cell(results, point, metric, p));
        rows.add(row(label(point), metric.label, cells));
      }
    }
    if (results.points().equals(List.of(""))) {
      rows.replaceAll(row -> row.subList(1, row.size()));
    }
    return MarkdownPage.table(rows);
  }

  private static String cell(Results results, String point, Metric metric, Peer peer) {
    String cell = number(results.median(point, metric, peer));
    double spread = results.series(point, metric, peer).spread();
    if (results.series(point, metric, peer).size() > 1
        && Double.isFinite(spread)
        && !cell.equals("0")) {
      cell += " ±" + Math.round(100 * spread) + "%";
    }
    if (peer != STOCK && metric != Metric.ALLOCATION && results.has(point, metric, STOCK)) {
      double gain = results.gain(point, metric, peer, STOCK);
      cell += Double.isFinite(gain) ? " (" + times(gain) + ")" : "";
    }
    return peer == LAZYLOOP ? "**" + cell + "**" : cell;
  }

  /** Each figure in which some peer beats lazyloop by more than 10%, with the best such peer. */
  static String losses(Map<Workload, Results> all) {
    var rows = new ArrayList<List<String>>();
    rows.add(
        List.of("workload", "figure", "best peer", "lazyloop against it", "against empty-agent"));
    all.forEach(
        (workload, results) -> {
          for (Metric metric : results.metrics()) {
            for (String point : results.points()) {
              loss(workload, results, point, metric).ifPresent(rows::add);
            }
          }
        });
    return rows.size() > 1
        ? MarkdownPage.table(rows)
        : "No peer that ran is more than 10% better.\n";
  }

  private static Optional<List<String>> loss(
      Workload workload, Results results, String point, Metric metric) {
    // Allocation is often zero, and its cost is in the CPU figure.
    if (metric == Metric.ALLOCATION || !results.has(point, metric, LAZYLOOP)) {
      return Optional.empty();
    }
    return results.peers().stream()
        .filter(peer -> metric != Metric.MEMORY || peer == STOCK || peer == EMPTY_AGENT)
        .filter(peer -> results.gain(point, metric, LAZYLOOP, peer) < LOSS)
        .min(Comparator.comparingDouble(peer -> results.gain(point, metric, LAZYLOOP, peer)))
        .map(
            best ->
                List.of(
                    workload.name()
                        + (point.isEmpty() ? "" : ", " + label(point) + " " + workload.axis()),
                    metric.label,
                    best.toString(),
                    times(results.gain(point, metric, LAZYLOOP, best)),
                    againstEmptyAgent(results, point, metric)));
  }

  private static String againstEmptyAgent(Results results, String point, Metric metric) {
    if (!results.has(point, metric, EMPTY_AGENT)) {
      return "not run";
    }
    double gain = results.gain(point, metric, LAZYLOOP, EMPTY_AGENT);
    return gain < LOSS ? "**" + times(gain) + "**" : times(gain);
  }

  /** How the cost of an item changes from a workload's first point to its last. */
  static String growth(Workload workload, Results results) {
    String few = results.points().getFirst();
    String many = results.points().getLast();
    var rows = new ArrayList<List<String>>();
    rows.add(row("growth per item", "", results.peers().stream().map(Peer::toString)));
    for (Metric metric : results.metrics()) {
      Stream<String> cells =
          results.peers().stream()
              .map(peer -> results.median(many, metric, peer) / results.median(few, metric, peer))
              .map(ratio -> String.format(Locale.ROOT, "%+d%%", Math.round(100 * (ratio - 1))));
      rows.add(row(label(few) + " to " + label(many) + " " + workload.axis(), metric.label, cells));
    }
    return MarkdownPage.table(rows);
  }

  static String label(String point) {
    return point.matches("\\d+") ? String.format(Locale.ROOT, "%,d", Long.parseLong(point)) : point;
  }

  /** Three significant digits, and at most three decimals. */
  static String number(double value) {
    return new DecimalFormat("#,##0.###", DecimalFormatSymbols.getInstance(Locale.ROOT))
        .format(BigDecimal.valueOf(value).round(new MathContext(3)));
  }

  private static String times(double gain) {
    return Double.isFinite(gain)
        ? String.format(Locale.ROOT, gain < 10 ? "%.2fx" : "%,.0fx", gain)
        : "∞";
  }

  private static List<String> row(String first, String second, Stream<String> rest) {
    return Stream.concat(Stream.of(first, second), rest).toList();
  }
}
