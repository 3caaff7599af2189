package io.lazyloop.frameworks.harness;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.SequencedMap;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/**
 * The rounds of each peer. A machine's speed drifts, so a ratio is taken within each round, against
 * the first peer, and the median of those is reported.
 */
final class Comparison {
  private final SequencedMap<String, List<Load>> rounds = new LinkedHashMap<>();

  Comparison(List<String> peers) {
    peers.forEach(peer -> rounds.put(peer, new ArrayList<>()));
  }

  void add(String peer, Load load) {
    rounds.computeIfAbsent(peer, _ -> new ArrayList<>()).add(load);
  }

  long errors() {
    return rounds.values().stream().flatMap(List::stream).mapToLong(Load::errors).sum();
  }

  String table() {
    StringBuilder table =
        new StringBuilder(
            """
            | peer | requests/s | CPU µs | cheaper (range) | p50 ms | p99 ms | p99 ratio | errors |
            |---|---|---|---|---|---|---|---|
            """);
    List<Load> first = rounds.firstEntry().getValue();
    rounds.forEach(
        (peer, loads) -> {
          double[] cheaper = ratios(first, loads, Load::cpuMicros);
          table.append(
              String.format(
                  Locale.ROOT,
                  "| %s | %.0f | %.1f | %.2f (%.2f to %.2f) | %.2f | %.2f | %.2f | %d |\n",
                  peer,
                  median(loads, Load::perSecond),
                  median(loads, Load::cpuMicros),
                  median(cheaper),
                  cheaper[0],
                  cheaper[cheaper.length - 1],
                  median(loads, Load::p50Millis),
                  median(loads, Load::p99Millis),
                  median(ratios(loads, first, Load::p99Millis)),
                  loads.stream().mapToLong(Load::errors).sum()));
        });
    return table.toString();
  }

  private static double[] ratios(List<Load> above, List<Load> below, ToDoubleFunction<Load> of) {
    return IntStream.range(0, above.size())
        .mapToDouble(
            round -> of.applyAsDouble(above.get(round)) / of.applyAsDouble(below.get(round)))
        .sorted()
        .toArray();
  }

  private static double median(List<Load> loads, ToDoubleFunction<Load> of) {
    return median(loads.stream().mapToDouble(of).sorted().toArray());
  }

  private static double median(double[] sorted) {
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }
}
