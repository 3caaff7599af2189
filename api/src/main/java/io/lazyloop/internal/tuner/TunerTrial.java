package io.lazyloop.internal.tuner;

/**
 * One comparison of the concurrency in force, the base, with another, the probe. Windows of
 * measurement go base, probe, probe, base and so on, so that a drift in the load cancels out. Each
 * pair gives the logarithm of a throughput ratio, and the scatter of those is the noise.
 *
 * <p>A quick trial asks only whether throughput rises about in proportion, which takes few pairs.
 */
final class TunerTrial {
  enum Verdict {
    OPEN,
    ADOPT,
    KEEP
  }

  final int base;
  final int probe;
  final boolean isQuick;

  private int windows;
  private double logRatio;
  private double sum;
  private double sumOfSquares;

  TunerTrial(int base, int probe, boolean isQuick) {
    this.base = base;
    this.probe = probe;
    this.isQuick = isQuick;
  }

  /** The limit for the next window. */
  int limit() {
    return windows % 4 == 1 || windows % 4 == 2 ? probe : base;
  }

  boolean hasProbedHigher() {
    return probe > base && windows > 0;
  }

  /** How much longer work takes at the probe, by Little's law, if it takes longer. */
  double slowdown() {
    return Math.max(1, probe / (base * Math.exp(2 * sum / windows)));
  }

  Verdict add(TunerWindow window) {
    logRatio += (limit() == probe ? 1 : -1) * Math.log(window.goalPerSecond());
    if (++windows % 2 == 1) {
      return Verdict.OPEN;
    }
    sum += logRatio;
    sumOfSquares += logRatio * logRatio;
    logRatio = 0;
    int pairs = windows / 2;
    double variance = (sumOfSquares - sum * sum / pairs) / Math.max(1, pairs - 1);
    // A few pairs can agree by chance, so the noise is never taken to be below a few percent.
    double error = Math.sqrt(Math.max(Math.pow(isQuick ? 0.05 : 0.08, 2), variance) / pairs);
    // Concurrency is worth having if 10% more of it gives 1% more throughput. A quick trial asks
    // for 5%, which is half-way between a backend that has room and one that has none.
    double score = (sum / pairs - (isQuick ? 0.5 : 0.1) * Math.log((double) probe / base)) / error;
    if (pairs == (isQuick ? 4 : 12)) {
      return score > (probe > base && !isQuick ? 2.4 : 0.5) ? Verdict.ADOPT : Verdict.KEEP;
    }
    // An early verdict needs a higher score, because each test may be a false positive and few
    // pairs say little about the noise. KEEP needs less: it is safe, and ends a costly probe.
    double needed =
        isQuick ? 1 + 2.0 / pairs : pairs < 3 ? Double.MAX_VALUE : 2 + 8.0 / (pairs - 1);
    return score > needed ? Verdict.ADOPT : score < -needed / 2 ? Verdict.KEEP : Verdict.OPEN;
  }
}
