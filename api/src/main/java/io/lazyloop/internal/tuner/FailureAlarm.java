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

  /** The failures that raise the alarm where usually there are none. */
  private static final int MIN_EXCESS = 4;

  /** Chance alone then passes the threshold about once in e^(2 × this) excursions. */
  private static final int CERTAINTY = 8;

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
    if (excess > MIN_EXCESS + CERTAINTY * variance() / margin()) {
      TunerWindow failing = evidence;
      clear();
      return failing;
    }
    if (atChosenLimit) {
      usualShare +=
          (tick.failed() - usualShare * tick.ended()) / Math.max(MEMORY_CALLS, tick.ended());
    }
    return null;
  }

  /** The failures in a window beyond the tolerated share. It is negative if there were fewer. */
  double excessIn(TunerWindow window) {
    return window.failed() - window.ended() * (usualShare + margin());
  }

  /** Takes a window's failures as the usual ones. */
  void accept(TunerWindow normal) {
    usualShare = normal.failedShare();
  }

  /** Forgets an outage at once when a window shows that it is over. */
  void lowerTo(TunerWindow seen) {
    double atMost = seen.failed() + 3 * Math.sqrt((double) seen.failed()) + 3;
    usualShare = Math.min(usualShare, atMost / Math.max(1, seen.ended()));
  }

  void clear() {
    excess = 0;
    evidence = TunerWindow.EMPTY;
  }

  private double variance() {
    return usualShare * (1 - usualShare);
  }

  private double margin() {
    return MARGIN + variance() / 4;
  }
}
