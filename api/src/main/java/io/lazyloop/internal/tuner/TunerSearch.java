package io.lazyloop.internal.tuner;

import io.lazyloop.Tuner.Setting;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Searches for the concurrency with the highest throughput, by trials of a higher or a lower one.
 *
 * <pre>
 * resting   -> trying more    the rest is over, or throughput has risen; the limit is in use
 * resting   -> trying less    the same with the limit not in use, or throughput has fallen
 * trying    -> the same way   the probe was adopted: with a longer step
 * trying    -> the other way  it was not, and the other way is untried
 * trying    -> trying         neither way helped with a long step: with a shorter one
 * trying    -> resting        neither way helped; each such rest is twice as long as the last
 * resting   -> regaining      every few windows, while the limit is in use and below its former one
 * regaining -> regaining      the probe was adopted: with a longer step
 * regaining -> resting        it was not; the rest goes on
 * any       -> trying less    a latency cut was kept: with quick trials, until one is not adopted
 * any       -> resting        the queue was the constraint, and has been grown
 * </pre>
 *
 * <p>Regaining is a quick trial of a higher limit. It is needed because a backend that has room
 * again shows no sign of it at a limit that did not overload it.
 */
final class TunerSearch {
  private static final double SHORT_STEP = 1.15;
  private static final double FIRST_STEP = 1.5;
  private static final double LONG_STEP = 2;

  /** The longest step up on a backend that was overloaded, until one such step has paid. */
  private static final double GENTLE_STEP = 4.0 / 3;

  /** A window holds this many completions, and this many for each slot in use. */
  private static final int WINDOW_COMPLETIONS = 50;

  private static final int WINDOW_TURNOVERS = 3;

  /** A probe that takes this many times longer than the last window has stalled the work. */
  private static final int STALL_FACTOR = 10;

  private static final int SHORT_REST_WINDOWS = 16;
  private static final int LONG_REST_WINDOWS = 256;
  private static final int WINDOWS_BETWEEN_REGAINS = 8;

  /** A rest ends early after so many windows in a row that are off by this factor. */
  private static final int SHIFTED_WINDOWS = 3;

  private static final double SHIFT = 1.25;

  private static final double MIN_DEVIATION = 0.01;

  /** Each failure of a probe delays the next by so many completions, which keeps them near 2%. */
  private static final int COMPLETIONS_PER_FAILURE = 50;

  private static final int NEVER_FAILED = Integer.MAX_VALUE;

  private final TunerTarget target;
  private final TunedLimit limit;
  private final long intervalNanos;
  private final Consumer<TunerTrial> adoptions;

  private TunerWindow lastWindow = TunerWindow.EMPTY;
  private @Nullable TunerTrial trial;
  private double step = FIRST_STEP;

  /** The noise in recent trials. One wild trial, as when the workload changes, moves it little. */
  private double usualDeviation = 0.05;

  private boolean moreTried;
  private boolean lessTried;

  /** Whether the last trial raised the limit. */
  private boolean climbing;

  /** The limit before a cut, or before a lull in demand let the search lower it; otherwise 0. */
  private int former;

  /** The lowest limit at which work has lately failed. Probes approach it by halves. */
  private int failedAt = NEVER_FAILED;

  /** Where work has failed under load, surplus calls may hang, and a long step fills every slot. */
  private double longestStep = LONG_STEP;

  private long owedCompletions;

  private int rests;
  private int restLength = SHORT_REST_WINDOWS;
  private int restLeft;
  private int windowsSinceTrial;
  private TunerWindow rested = TunerWindow.EMPTY;
  private int shiftedWindows;

  TunerSearch(
      TunerTarget target, TunedLimit limit, long intervalNanos, Consumer<TunerTrial> adoptions) {
    this.target = target;
    this.limit = limit;
    this.intervalNanos = intervalNanos;
    this.adoptions = adoptions;
  }

  /** Returns the window that this tick has completed, if any. */
  @Nullable TunerWindow tick(TunerWindow tick) {
    owedCompletions = Math.max(0, owedCompletions - tick.completed());
    TunerWindow window = limit.window();
    if (!limit.isSettling()
        && window.nanos() >= intervalNanos
        && window.goal() >= WINDOW_COMPLETIONS
        && window.ended() >= WINDOW_TURNOVERS * (long) window.peakRunning()) {
      lastWindow = limit.takeWindow();
      onWindow(window);
      return window;
    }
    if (limit.applied() != limit.chosen() && window.nanos() > STALL_FACTOR * lastWindow.nanos()) {
      restLonger();
    }
    return null;
  }

  /** Starts a round from the chosen limit, after one window there. */
  void restart() {
    // If a cut has followed a probe's failures, they were not the probe's doing.
    owedCompletions = 0;
    restLength = SHORT_REST_WINDOWS;
    rest(0);
  }

  void forgetCuts() {
    former = 0;
    failedAt = NEVER_FAILED;
    longestStep = LONG_STEP;
  }

  /** The cut rests on an estimate of the usual latency, which may have had queueing in it. */
  void resumeAfterLatencyCut(int from, TunerWindow seen) {
    resumeAfterCut(from, seen);
    descend(seen);
  }

  /** Starts a quick trial of a gently lower limit, to drain what a cut has left queued. */
  private void descend(TunerWindow seen) {
    beginRound(GENTLE_STEP);
    if (!begin(less(), true)) {
      tryNext(seen);
    }
  }

  /** Halving has most likely gone too far. */
  void resumeAfterFailureCut(int from, int failingLimit, TunerWindow seen) {
    resumeAfterCut(from, seen);
    failedAt = failingLimit;
    longestStep = GENTLE_STEP;
    beginRound(GENTLE_STEP);
    if (!regain(seen)) {
      tryNext(seen);
    }
  }

  private void resumeAfterCut(int from, TunerWindow seen) {
    former = Math.max(former, from);
    climbing = false;
    lastWindow = seen;
    var _ = limit.takeWindow();
    restart();
  }

  /** Ends the trial of a higher limit because work has failed. Returns false if there is none. */
  boolean withdrawHigherProbe(long failures) {
    TunerTrial current = trial;
    if (current == null || current.probe < current.base || !current.hasProbed()) {
      return false;
    }
    charge(failures);
    failedAt = current.probe;
    keep(current, lastWindow);
    return true;
  }

  /** Learns that a limit which is no longer in force has made work fail. */
  void blame(int earlierLimit, long failures) {
    failedAt = Math.min(failedAt, earlierLimit);
    charge(failures);
    // The doomed calls have held slots, and so spoilt any trial that is under way.
    rest(WINDOWS_BETWEEN_REGAINS);
  }

  /** Puts off the next higher probe until enough has succeeded to outweigh these failures. */
  void charge(long failures) {
    longestStep = GENTLE_STEP;
    owedCompletions += COMPLETIONS_PER_FAILURE * failures;
  }

  private void onWindow(TunerWindow measured) {
    TunerTrial current = trial;
    if (current == null) {
      onRestingWindow(measured);
      return;
    }
    TunerTrial.Verdict verdict = current.add(measured);
    if (verdict != TunerTrial.Verdict.OPEN) {
      usualDeviation += (Math.min(current.deviation(), 2 * usualDeviation) - usualDeviation) / 4;
      usualDeviation = Math.max(usualDeviation, MIN_DEVIATION);
    }
    if (verdict != TunerTrial.Verdict.OPEN && current.probe > current.base) {
      // Either the backend has room again, or the limit is near enough to where it failed.
      boolean stale = current.probe >= failedAt || verdict == TunerTrial.Verdict.KEEP;
      failedAt = stale ? NEVER_FAILED : failedAt;
    }
    switch (verdict) {
      case OPEN -> limit.apply(current.isProbing() ? current.probe : current.base);
      case ADOPT -> adopt(current);
      case KEEP -> keep(current, current.baseTotal);
    }
  }

  private void onRestingWindow(TunerWindow measured) {
    double ratio = rested.ticks() == 0 ? 1 : measured.goalPerSecond() / rested.goalPerSecond();
    if (ratio > SHIFT || ratio < 1 / SHIFT) {
      shiftedWindows++;
    } else {
      shiftedWindows = 0;
      rested = rested.plus(measured);
    }
    if (shiftedWindows >= SHIFTED_WINDOWS) {
      restLength = SHORT_REST_WINDOWS;
      restLeft = 0;
      beginRound(FIRST_STEP);
      if (ratio > 1 || !begin(less(), false)) {
        tryNext(measured);
      }
    } else if (--restLeft <= 0) {
      // A long step shows a gentle slope through the noise, and a short one finds a sharp knee.
      beginRound(rests++ % 2 == 0 ? FIRST_STEP : SHORT_STEP);
      tryNext(rested);
    } else if (++windowsSinceTrial >= WINDOWS_BETWEEN_REGAINS) {
      beginRound(GENTLE_STEP);
      regain(measured);
    }
  }

  /** Starts a quick trial towards the former limit if one is due. Returns whether it did. */
  private boolean regain(TunerWindow seen) {
    return limit.chosen() < former
        && seen.isSaturated()
        && owedCompletions == 0
        && begin(Math.min(more(), former), true);
  }

  private void beginRound(double firstStep) {
    step = Math.min(firstStep, longestStep);
    moreTried = false;
    lessTried = false;
  }

  private void adopt(TunerTrial won) {
    climbing = won.probe > won.base;
    limit.choose(
        won.probe,
        won.probeTotal.goalPerSecond(),
        climbing ? "throughput rose with more" : "throughput held with less");
    adoptions.accept(won);
    if (!climbing && !won.baseTotal.isSaturated()) {
      former = Math.max(former, won.base);
    } else if (won.probe * SHORT_STEP > former) {
      former = 0;
    }
    restLength = SHORT_REST_WINDOWS;
    restLeft = 0;
    if (won.isQuick && !climbing) {
      descend(won.probeTotal);
      return;
    }
    beginRound(step * step);
    if (!(climbing ? regain(won.probeTotal) : begin(less(), false))) {
      tryNext(won.probeTotal);
    }
  }

  private void keep(TunerTrial lost, TunerWindow seen) {
    climbing = false;
    if (lost.isQuick && restLeft > 0) {
      begin(limit.chosen(), false);
      return;
    }
    moreTried |= lost.probe > lost.base;
    lessTried |= lost.probe < lost.base;
    tryNext(seen);
  }

  private void tryNext(TunerWindow seen) {
    if (!moreTried && seen.saturatedTicks() > 0 && owedCompletions == 0 && begin(more(), false)) {
      return;
    }
    if (growQueue(seen)) {
      rest(0);
    } else if (!lessTried && begin(less(), false)) {
      return;
    } else if (step > FIRST_STEP) {
      beginRound(Math.sqrt(step));
      tryNext(seen);
    } else {
      restLonger();
    }
  }

  /**
   * The queue is the constraint if it both turned work away and ran dry, as with bursts. If it
   * never runs dry, a longer one would only add delay.
   */
  private boolean growQueue(TunerWindow seen) {
    if (seen.emptyPolls() == 0) {
      return false;
    }
    long significant = Math.max(2, seen.completed() / 100);
    return (seen.quotaPosts() >= significant
            && report(Setting.QUOTA, target.growQuota(), seen, "posts met a quota"))
        || (seen.fullPosts() + seen.quotaPosts() >= significant
            && report(Setting.CAPACITY, target.growCapacity(), seen, "posts met a full queue"));
  }

  private boolean report(
      Setting setting, TunerTarget.@Nullable Growth growth, TunerWindow seen, String cause) {
    if (growth != null) {
      limit.report(
          setting, growth.from(), growth.to(), seen.goalPerSecond(), cause + " that also ran dry");
    }
    return growth != null;
  }

  private int more() {
    int chosen = limit.chosen();
    double factor = chosen < former && !climbing ? Math.min(step, GENTLE_STEP) : step;
    long probe = Math.min(Math.round(chosen * factor), ((long) chosen + failedAt) / 2);
    return Math.clamp(Math.max(chosen + 1L, probe), limit.min, limit.max);
  }

  private int less() {
    int chosen = limit.chosen();
    return Math.clamp(Math.min(chosen - 1L, Math.round(chosen / step)), limit.min, limit.max);
  }

  /** Starts a trial, unless the probe is the chosen limit. Returns whether it did. */
  private boolean begin(int probe, boolean quick) {
    int chosen = limit.chosen();
    limit.apply(chosen);
    windowsSinceTrial = 0;
    trial = probe == chosen ? null : new TunerTrial(chosen, probe, usualDeviation, quick);
    return trial != null;
  }

  void restLonger() {
    rest(restLength);
    restLength = Math.min(LONG_REST_WINDOWS, restLength * 2);
  }

  private void rest(int windows) {
    begin(limit.chosen(), false);
    climbing = false;
    restLeft = windows;
    rested = TunerWindow.EMPTY;
    shiftedWindows = 0;
  }
}
