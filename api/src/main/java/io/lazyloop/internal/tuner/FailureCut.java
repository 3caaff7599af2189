package io.lazyloop.internal.tuner;

import org.jspecify.annotations.Nullable;

/** Halves the limit until the failures stop, or prove to have nothing to do with it. */
final class FailureCut implements TunerCut {
  private static final int CHECK_ENDINGS = 50;
  private static final int CHECK_TURNOVERS = 2;

  /** So many failures, and so many for each success, halve the limit again without a window. */
  private static final int FLOOD = 10;

  private final TunedLimit limit;
  private final FailureAlarm alarm;
  private final LateFailures late;
  private final TunerSearch search;
  private final long intervalNanos;
  private final int from;

  /** The limit before the last halving, and its window if it had a whole one. */
  private int failedAt;

  private @Nullable TunerWindow previous;

  /** All that has been measured since the first halving, at higher limits than the present one. */
  private TunerWindow higher = TunerWindow.EMPTY;

  FailureCut(
      TunedLimit limit,
      FailureAlarm alarm,
      LateFailures late,
      TunerSearch search,
      long intervalNanos,
      TunerWindow failing) {
    this.limit = limit;
    this.alarm = alarm;
    this.late = late;
    this.search = search;
    this.intervalNanos = intervalNanos;
    from = limit.chosen();
    halve(failing);
  }

  @Override
  public boolean check() {
    TunerWindow after = limit.window();
    boolean canHalve = limit.chosen() > limit.min;
    if (canHalve && alarm.excessIn(after) >= FLOOD && after.failed() > FLOOD * after.completed()) {
      if (!discardIfLate(after)) {
        previous = null;
        higher = higher.plus(after);
        halve(after);
      }
      return false;
    }
    if (after.nanos() < intervalNanos
        || after.ended() < Math.max(CHECK_ENDINGS, CHECK_TURNOVERS * (long) after.peakRunning())) {
      return false;
    }
    TunerWindow before = previous;
    if (alarm.excessIn(after) <= 0) {
      search.resumeAfterFailureCut(from, failedAt, after);
    } else if (discardIfLate(after)) {
      return false;
    } else if (before != null && isUnrelatedToLoad(before, after)) {
      takeBack(after);
    } else if (canHalve) {
      previous = after;
      higher = higher.plus(after);
      halve(after);
      return false;
    } else if (after.completed() > 0
        && higher.completedPerSecond() > 3 * after.completedPerSecond()) {
      // Most of the work fails even at the minimum, yet the slots that were cut had successes.
      takeBack(after);
    } else {
      // The search raises the limit again if more work succeeds that way.
      alarm.accept(after);
      search.resumeAfterFailureCut(from, Integer.MAX_VALUE, after);
    }
    return true;
  }

  private void takeBack(TunerWindow after) {
    alarm.accept(higher.plus(after));
    limit.choose(from, after.goalPerSecond(), "as much fails with less");
    search.restart();
  }

  private boolean discardIfLate(TunerWindow failing) {
    boolean isLate = late.explain(failing);
    if (isLate) {
      var _ = limit.takeWindow();
    }
    return isLate;
  }

  /** Slots that only fail can go at no cost. If successes went with them, they were useful. */
  private boolean isUnrelatedToLoad(TunerWindow before, TunerWindow after) {
    double halfWay = Math.sqrt((double) limit.chosen() / failedAt);
    return after.completedPerSecond() < halfWay * before.completedPerSecond()
        && after.failedShare() > before.failedShare() / 3;
  }

  private void halve(TunerWindow failing) {
    failedAt = Math.clamp(failing.peakRunning(), 1, limit.chosen());
    long percent = Math.round(100 * failing.failedShare());
    limit.choose(failedAt / 2, failing.goalPerSecond(), percent + "% of the work failed");
  }
}
