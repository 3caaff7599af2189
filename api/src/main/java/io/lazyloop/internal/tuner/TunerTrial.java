package io.lazyloop.internal.tuner;

/**
 * One comparison of the concurrency in force, the base, with another, the probe. Windows of
 * measurement go base, probe, probe, base and so on, so that a drift in the load cancels out. Each
 * pair gives the logarithm of a throughput ratio, and the scatter of those is the noise.
 */
final class TunerTrial {
  enum Verdict {
    OPEN,
    ADOPT,
    KEEP
  }

  /** Concurrency is worth having if 10% more of it gives 1% more throughput. */
  private static final double WORTHWHILE_ELASTICITY = 0.1;

  private static final int MIN_PAIRS = 3;
  private static final int MAX_PAIRS = 12;

  final int base;
  final int probe;

  /** A few pairs can agree by chance, so the noise is never taken to be below this. */
  private final double usualDeviation;

  /** All the base's windows and all the probe's, added up. */
  TunerWindow baseTotal = TunerWindow.EMPTY;

  TunerWindow probeTotal = TunerWindow.EMPTY;

  private int windows;
  private double logRatio;
  private double sum;
  private double sumOfSquares;

  TunerTrial(int base, int probe, double usualDeviation) {
    this.usualDeviation = usualDeviation;
    this.base = base;
    this.probe = probe;
  }

  /** Whether the next window belongs to the probe. */
  boolean isProbing() {
    return windows % 4 == 1 || windows % 4 == 2;
  }

  Verdict add(TunerWindow window) {
    if (isProbing()) {
      probeTotal = probeTotal.plus(window);
      logRatio += Math.log(window.perSecond());
    } else {
      baseTotal = baseTotal.plus(window);
      logRatio -= Math.log(window.perSecond());
    }
    if (++windows % 2 == 1) {
      return Verdict.OPEN;
    }
    sum += logRatio;
    sumOfSquares += logRatio * logRatio;
    logRatio = 0;
    return windows / 2 < MIN_PAIRS ? Verdict.OPEN : judge(windows / 2);
  }

  /** The standard deviation of the pairs so far, of which there are at least two. */
  double deviation() {
    int pairs = windows / 2;
    return Math.sqrt(Math.max(0, sumOfSquares - sum * sum / pairs) / (pairs - 1));
  }

  private Verdict judge(int pairs) {
    boolean upwards = probe > base;
    if (upwards ? probeTotal.peakRunning() <= base : makesWorkWait()) {
      return Verdict.KEEP;
    }
    double mean = sum / pairs;
    double standardError = Math.max(usualDeviation, deviation()) / Math.sqrt(pairs);
    double margin = mean - WORTHWHILE_ELASTICITY * Math.log((double) probe / base);
    double score = margin / standardError;
    if (pairs == MAX_PAIRS) {
      return score > (upwards ? 1.75 : 0.75) ? Verdict.ADOPT : Verdict.KEEP;
    }
    // An early verdict needs a higher score, because each test may be a false positive and few
    // pairs say little about the noise. KEEP needs less: it is safe, and ends a costly probe.
    double needed = 2 + 8.0 / (pairs - 1);
    if (score > needed) {
      return Verdict.ADOPT;
    }
    return score < -needed / 2 ? Verdict.KEEP : Verdict.OPEN;
  }

  /** Under a light load a lower limit completes just as much, but later. That is no saving. */
  private boolean makesWorkWait() {
    return probeTotal.saturation() > baseTotal.saturation() + 0.2;
  }
}
