package io.lazyloop.internal.tuner;

import org.jspecify.annotations.Nullable;

/**
 * Tells when more work fails than usual. It is a cumulative sum (CUSUM) test: failures beyond the
 * tolerated share add up, and successes wear the sum down. So a flood of failures is seen at the
 * next tick, and a trickle after as many calls as it takes to be sure.
 */
final class FailureAlarm {
  /** The share of failures that is tolerated on top of the usual one and its noise. */
  private static final double MARGIN = 0.02;

  private static final int MEMORY_CALLS = 2000;

  private double usualShare;
  private double excess;
  private TunerWindow evidence = TunerWindow.EMPTY;

  /**
   * Returns the ticks that hold the excess once it is large enough, and null until then.
   *
   * @param atChosenLimit false during a probe, whose failures must not become the usual
   */
  @Nullable TunerWindow add(TunerWindow tick, boolean atChosenLimit) {
    excess = Math.max(0, excess + excessIn(tick));
    evidence = excess == 0 ? TunerWindow.EMPTY : evidence.plus(tick);
    // Where nothing usually fails, the fifth failure rings. Chance passes the noise's term about
    // once in e^16 excursions.
    if (excess > 4 + 8 * variance() / margin()) {
      TunerWindow failing = evidence;
      accept(usualShare);
      return failing;
    }
    if (atChosenLimit) {
      double weight = Math.min(1, (double) tick.ended() / MEMORY_CALLS);
      usualShare += weight * (tick.failedShare() - usualShare);
    }
    return null;
  }

  /** The failures in a window beyond the tolerated share. It is negative if there were fewer. */
  double excessIn(TunerWindow window) {
    return window.done().failed() - window.ended() * (usualShare + margin());
  }

  /** Starts afresh, with this as the usual share of failures. */
  void accept(double share) {
    usualShare = share;
    excess = 0;
    evidence = TunerWindow.EMPTY;
  }

  /** Forgets an outage at once when a window shows that it is over. */
  void lowerTo(TunerWindow seen) {
    double failed = (double) seen.done().failed();
    usualShare = Math.min(usualShare, (failed + 3 * Math.sqrt(failed) + 3) / seen.ended());
  }

  private double variance() {
    return usualShare * (1 - usualShare);
  }

  private double margin() {
    return MARGIN + variance() / 4;
  }
}
