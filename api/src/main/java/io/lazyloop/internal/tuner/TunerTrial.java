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

  /** Concurrency is worth having if 10% more of it gives 1% more throughput. */
  private static final double WORTHWHILE_ELASTICITY = 0.1;

  private static final int MIN_PAIRS = 3;
  private static final int MAX_PAIRS = 12;

  /** Half-way between a backend that has room and one that has none. */
  private static final double QUICK_ELASTICITY = 0.5;

  private static final int MAX_QUICK_PAIRS = 4;

  /** Shares of failures differ if they are so many standard errors apart. */
  private static final double FAILURE_SCORE = 3;

  final int base;
  final int probe;
  final boolean isQuick;

  /** A few pairs can agree by chance, so the noise is never taken to be below this. */
  private final double usualDeviation;

  /** All the base's windows and all the probe's, added up. */
  TunerWindow baseTotal = TunerWindow.EMPTY;

  TunerWindow probeTotal = TunerWindow.EMPTY;

  private int windows;
  private double logRatio;
  private double sum;
  private double sumOfSquares;

  TunerTrial(int base, int probe, double usualDeviation, boolean isQuick) {
    this.isQuick = isQuick;
    this.usualDeviation = usualDeviation;
    this.base = base;
    this.probe = probe;
  }

  /** Whether the next window belongs to the probe. */
  boolean isProbing() {
    return windows % 4 == 1 || windows % 4 == 2;
  }

  /** Whether the probe has been in force yet. */
  boolean hasProbed() {
    return windows > 0;
  }

  Verdict add(TunerWindow window) {
    if (isProbing()) {
      probeTotal = probeTotal.plus(window);
      logRatio += Math.log(window.goalPerSecond());
    } else {
      baseTotal = baseTotal.plus(window);
      logRatio -= Math.log(window.goalPerSecond());
    }
    if (++windows % 2 == 1) {
      return Verdict.OPEN;
    }
    sum += logRatio;
    sumOfSquares += logRatio * logRatio;
    logRatio = 0;
    return !isQuick && windows / 2 < MIN_PAIRS ? Verdict.OPEN : judge(windows / 2);
  }

  /** The standard deviation of the pairs so far, or the usual one if there is just one pair. */
  double deviation() {
    int pairs = windows / 2;
    if (pairs < 2) {
      return usualDeviation;
    }
    return Math.sqrt(Math.max(0, sumOfSquares - sum * sum / pairs) / (pairs - 1));
  }

  private Verdict judge(int pairs) {
    boolean upwards = probe > base;
    if (upwards ? probeTotal.peakRunning() <= base : makesWorkWait()) {
      return Verdict.KEEP;
    }
    if (upwards ? failsMore(probeTotal, baseTotal) : failsMore(baseTotal, probeTotal)) {
      return upwards ? Verdict.KEEP : Verdict.ADOPT;
    }
    double mean = sum / pairs;
    double standardError = Math.max(usualDeviation, deviation()) / Math.sqrt(pairs);
    if (upwards
        && baseTotal.failed() > 0
        && mean - Math.log((double) probe / base) > standardError) {
      // More than a proportional gain means that the probe's calls still hang in the base's slots.
      return Verdict.KEEP;
    }
    double elasticity = isQuick ? QUICK_ELASTICITY : WORTHWHILE_ELASTICITY;
    double score = (mean - elasticity * Math.log((double) probe / base)) / standardError;
    if (isQuick) {
      return judgeQuickly(pairs, score);
    }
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

  private static Verdict judgeQuickly(int pairs, double score) {
    if (pairs == MAX_QUICK_PAIRS) {
      return score > 0.5 ? Verdict.ADOPT : Verdict.KEEP;
    }
    if (score > 1 + 2.0 / pairs) {
      return Verdict.ADOPT;
    }
    return score < -1 ? Verdict.KEEP : Verdict.OPEN;
  }

  /** Throughput is not bought with failures, even with too few to raise the alarm. */
  private static boolean failsMore(TunerWindow higher, TunerWindow lower) {
    double share = higher.plus(lower).failedShare();
    double variance = share * (1 - share) * (1.0 / higher.ended() + 1.0 / lower.ended());
    return higher.failedShare() - lower.failedShare() > FAILURE_SCORE * Math.sqrt(variance);
  }

  /** Under a light load a lower limit completes just as much, but later. That is no saving. */
  private boolean makesWorkWait() {
    return probeTotal.saturation() > baseTotal.saturation() + 0.2;
  }
}
