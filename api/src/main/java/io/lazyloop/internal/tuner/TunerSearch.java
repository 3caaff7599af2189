package io.lazyloop.internal.tuner;

import io.lazyloop.Tuner.Decision;
import io.lazyloop.Tuner.Setting;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Searches for the concurrency with the highest throughput, by trials of a higher or a lower one.
 * It has no thread or clock of its own. One thread calls {@link #tick}.
 *
 * <pre>
 * resting -> trying more   the rest is over, or throughput has shifted; the limit is in use
 * resting -> trying less   the same, but the limit is not in use
 * trying  -> the same way  the probe was adopted: with a longer step
 * trying  -> the other way it was not, and the other way is untried
 * trying  -> trying        neither way helped with a long step: with a shorter one
 * trying  -> resting       neither way helped; each such rest is twice as long as the last
 * any     -> resting       the queue was the constraint, and has been grown
 * </pre>
 */
public final class TunerSearch {
  private static final double SHORT_STEP = 1.15;
  private static final double FIRST_STEP = 1.5;
  private static final double LONG_STEP = 2;

  /** A window holds this many completions, and this many for each slot in use. */
  private static final int WINDOW_COMPLETIONS = 50;

  private static final int WINDOW_TURNOVERS = 3;

  /** A probe that takes this many times longer than the last window has stalled the work. */
  private static final int STALL_FACTOR = 10;

  private static final int SHORT_REST_WINDOWS = 16;
  private static final int LONG_REST_WINDOWS = 256;

  /** A rest ends early after so many windows in a row that are off by this factor. */
  private static final int SHIFTED_WINDOWS = 3;

  private static final double SHIFT = 1.25;

  private static final double MIN_DEVIATION = 0.01;

  private final TunerTarget target;
  private final int min;
  private final int max;
  private final Consumer<Decision> decisions;
  private final long startNanos;

  private long lastTickNanos;
  private TunerTarget.Counts lastCounts;

  /** The concurrency decided on, and the one applied, which differs during a probe. */
  private int chosen;

  private int applied;

  private TunerWindow window = TunerWindow.EMPTY;
  private long lastWindowNanos;

  /** After a change, the work that the old limit admitted has to leave before measuring starts. */
  private boolean settling;

  private @Nullable TunerTrial trial;
  private double step = FIRST_STEP;

  /** The noise in recent trials. One wild trial, as when the workload changes, moves it little. */
  private double usualDeviation = 0.05;

  private boolean moreFailed;
  private boolean lessFailed;

  private int rests;
  private int restLength = SHORT_REST_WINDOWS;
  private int restLeft;
  private TunerWindow rested = TunerWindow.EMPTY;
  private int shiftedWindows;

  public TunerSearch(
      TunerTarget target, int min, int max, long nowNanos, Consumer<Decision> decisions) {
    this.target = target;
    this.min = min;
    this.max = max;
    this.decisions = decisions;
    startNanos = nowNanos;
    lastTickNanos = nowNanos;
    lastCounts = target.counts();
    chosen = target.concurrency();
    applied = chosen;
    choose(Math.clamp(chosen, min, max), 0, "it was out of bounds");
  }

  public void tick(long nowNanos) {
    if (target.concurrency() != applied) {
      // Someone else has set it: start afresh from there.
      chosen = target.concurrency();
      applied = chosen;
      choose(Math.clamp(chosen, min, max), 0, "it was out of bounds");
      rest(0);
      window = TunerWindow.EMPTY;
    }
    window = window.plus(sinceLastTick(nowNanos));
    long turnover = Math.max(1, window.peakRunning());
    if (settling && window.completed() >= turnover) {
      settling = false;
      window = TunerWindow.EMPTY;
    } else if (!settling
        && window.completed() >= Math.max(WINDOW_COMPLETIONS, WINDOW_TURNOVERS * turnover)) {
      TunerWindow full = window;
      window = TunerWindow.EMPTY;
      lastWindowNanos = full.nanos();
      onWindow(full);
    } else if (applied != chosen && window.nanos() > STALL_FACTOR * lastWindowNanos) {
      restLonger();
    }
  }

  /** Leaves the target at the concurrency decided on, not at a probe. */
  public void finish() {
    if (target.concurrency() == applied) {
      apply(chosen);
    }
  }

  private TunerWindow sinceLastTick(long nowNanos) {
    TunerTarget.Counts before = lastCounts;
    TunerTarget.Counts now = target.counts();
    long fullPosts = now.fullPosts() - before.fullPosts();
    long quotaPosts = now.quotaPosts() - before.quotaPosts();
    boolean saturated = now.running() >= applied || fullPosts + quotaPosts > 0;
    long nanos = nowNanos - lastTickNanos;
    lastCounts = now;
    lastTickNanos = nowNanos;
    return new TunerWindow(
        1,
        nanos,
        now.completed() - before.completed(),
        fullPosts,
        quotaPosts,
        now.emptyPolls() - before.emptyPolls(),
        saturated ? 1 : 0,
        now.running());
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
    switch (verdict) {
      case OPEN -> apply(current.isProbing() ? current.probe : current.base);
      case ADOPT -> adopt(current);
      case KEEP -> {
        moreFailed |= current.probe > current.base;
        lessFailed |= current.probe < current.base;
        tryNext(current.baseTotal);
      }
    }
  }

  private void onRestingWindow(TunerWindow measured) {
    double ratio = rested.ticks() == 0 ? 1 : measured.perSecond() / rested.perSecond();
    if (ratio > SHIFT || ratio < 1 / SHIFT) {
      shiftedWindows++;
    } else {
      shiftedWindows = 0;
      rested = rested.plus(measured);
    }
    boolean shifted = shiftedWindows >= SHIFTED_WINDOWS;
    if (shifted || --restLeft <= 0) {
      // A long step shows a gentle slope through the noise, and a short one finds a sharp knee.
      double nextStep = shifted || rests++ % 2 == 0 ? FIRST_STEP : SHORT_STEP;
      restLength = shifted ? SHORT_REST_WINDOWS : restLength;
      newRound(nextStep, shifted ? measured : rested);
    }
  }

  private void newRound(double nextStep, TunerWindow seen) {
    step = nextStep;
    moreFailed = false;
    lessFailed = false;
    tryNext(seen);
  }

  private void adopt(TunerTrial won) {
    boolean more = won.probe > won.base;
    choose(
        won.probe,
        won.probeTotal.perSecond(),
        more ? "throughput rose with more" : "throughput held with less");
    step = Math.min(LONG_STEP, step * step);
    restLength = SHORT_REST_WINDOWS;
    moreFailed = false;
    lessFailed = false;
    if (more || !begin(less())) {
      tryNext(won.probeTotal);
    }
  }

  private void tryNext(TunerWindow seen) {
    if (!moreFailed && seen.saturatedTicks() > 0 && begin(more())) {
      return;
    }
    if (growQueue(seen)) {
      rest(0);
    } else if (!lessFailed && begin(less())) {
      return;
    } else if (step > FIRST_STEP) {
      newRound(Math.sqrt(step), seen);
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
      decide(setting, growth.from(), growth.to(), seen.perSecond(), cause + " that also ran dry");
    }
    return growth != null;
  }

  private int more() {
    return Math.clamp(Math.max(chosen + 1L, Math.round(chosen * step)), min, max);
  }

  private int less() {
    return Math.clamp(Math.min(chosen - 1L, Math.round(chosen / step)), min, max);
  }

  private boolean begin(int probe) {
    apply(chosen);
    trial = probe == chosen ? null : new TunerTrial(chosen, probe, usualDeviation);
    return trial != null;
  }

  private void restLonger() {
    rest(restLength);
    restLength = Math.min(LONG_REST_WINDOWS, restLength * 2);
  }

  private void rest(int windows) {
    apply(chosen);
    trial = null;
    restLeft = windows;
    rested = TunerWindow.EMPTY;
    shiftedWindows = 0;
  }

  private void choose(int concurrency, double perSecond, String reason) {
    int before = chosen;
    chosen = concurrency;
    apply(concurrency);
    if (concurrency != before) {
      decide(Setting.CONCURRENCY, before, concurrency, perSecond, reason);
    }
  }

  private void apply(int concurrency) {
    if (concurrency != applied) {
      applied = concurrency;
      target.setConcurrency(concurrency);
      settling = true;
      window = TunerWindow.EMPTY;
    }
  }

  private void decide(Setting setting, int from, int to, double perSecond, String reason) {
    Duration at = Duration.ofNanos(lastTickNanos - startNanos);
    decisions.accept(new Decision(at, setting, from, to, perSecond, reason));
  }
}
