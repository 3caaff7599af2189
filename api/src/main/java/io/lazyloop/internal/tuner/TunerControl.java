package io.lazyloop.internal.tuner;

import io.lazyloop.Tuner.Decision;
import io.lazyloop.Tuner.Setting;
import io.lazyloop.internal.Load;
import java.time.Duration;
import java.util.Locale;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A tuner's reasoning: a hill climb on throughput, and one cut that overrules it. It has no thread
 * or clock of its own. One thread at a time calls it.
 *
 * <pre>
 * resting -> trying   the rest is over; or quickly, every few windows, to regain a cut
 * trying  -> trying   adopted: on, with a longer step; if not: the other way, then a shorter step
 * trying  -> resting  neither way helped; under load, each rest is twice as long as the last
 * either  -> cutting  latency has risen, or work fails at the chosen limit
 * cutting -> cutting  throughput has held, and failures have not ceased: halved again
 * cutting -> resting  otherwise: back to the limit that the earlier throughput needs
 * any     -> resting  someone else has set the limit, or a limit that was cut is not in use
 * </pre>
 */
public final class TunerControl {
  /** While work runs, the counts are read this often in an interval, to see failures early. */
  private static final int TICKS_PER_INTERVAL = 10;

  private static final long MIN_TICK_NANOS = 1_000_000;

  /**
   * A window holds this many completions, and three for each slot in use. To show that failures
   * have ceased, it takes four times as many.
   */
  private static final int WINDOW_COMPLETIONS = 50;

  /** A window that takes this many times longer than the last one shows a stall or a lull. */
  private static final int OVERDUE = 10;

  /** For so many intervals, calls that a higher limit has doomed may still hold slots. */
  private static final int PATIENCE = 20;

  private static final double SHORT_STEP = 1.15;
  private static final double GENTLE_STEP = 4.0 / 3;
  private static final double FIRST_STEP = 1.5;
  private static final int SHORT_REST = 8;
  private static final int LONG_REST = 256;

  /** Throughput has held after a cut if this share is left. Two windows differ much by chance. */
  private static final double HELD = 0.72;

  /** Each failure of a probe delays the next by so many completions, which keeps them near 2%. */
  private static final int COMPLETIONS_PER_FAILURE = 50;

  private final TunerTarget target;
  private final int min;
  private final int max;
  private final long intervalNanos;
  private final Consumer<Decision> decisions;
  private final LatencyAlarm latency;
  private final FailureAlarm failures = new FailureAlarm();

  private Load lastCounts;
  private long lastTickNanos;
  private long lastGapNanos;
  private long changedAtNanos;
  private long lastFailureNanos = Long.MIN_VALUE;

  /** The limit decided on, and the one in force, which differs during a probe. */
  private int chosen;

  private int applied;

  /** After a change, the work that the old limit admitted has to leave before a window starts. */
  private boolean settling;

  private TunerWindow window = TunerWindow.EMPTY;
  private TunerWindow lastWindow = TunerWindow.EMPTY;

  private @Nullable TunerTrial trial;
  private double step = FIRST_STEP;

  /** Where work has failed under load, surplus calls may hang, and a long step fills every slot. */
  private double longestStep;

  private int waysTried;
  private int rests;
  private int restLength = SHORT_REST;
  private int restLeft;

  /** The limit before the cuts, until it is regained. A recovered backend shows no sign of it. */
  private int former;

  /** The lowest limit that has lately raised an alarm, or 0. Probes approach it by halves. */
  private int failedAt;

  private long owedCompletions;

  /** The limit before the cut that is under way, or 0, and the throughput that it should keep. */
  private int cutFrom;

  private double cutPerSecond;
  private boolean cutForFailures;
  private TunerWindow sinceCut = TunerWindow.EMPTY;

  /** Its clock starts at 0. */
  public TunerControl(
      TunerTarget target, int min, int max, long intervalNanos, Consumer<Decision> decisions) {
    this.target = target;
    this.min = min;
    this.max = max;
    this.intervalNanos = intervalNanos;
    this.decisions = decisions;
    latency = new LatencyAlarm(intervalNanos);
    lastCounts = target.counts();
    startFromTarget();
  }

  /** Reads the counts and acts on them. Returns the nanoseconds until the next tick. */
  public long tick(long nowNanos) {
    Load counts = target.counts();
    TunerWindow tick = TunerWindow.between(lastCounts, counts, nowNanos - lastTickNanos, applied);
    // A tick that comes far too late means that the process stood still, so its counts say nothing
    // about the backend. The gap before it is the measure, in case ticks are always late.
    boolean paused = tick.nanos() / 2 > Math.max(intervalNanos, lastGapNanos);
    lastCounts = counts;
    lastTickNanos = nowNanos;
    lastGapNanos = tick.nanos();
    if (target.concurrency() != applied) {
      startFromTarget();
    } else if (!paused) {
      measure(tick);
    }
    if (counts.running() == 0 && tick.ended() == 0) {
      return intervalNanos;
    }
    // One slot too many can fail thousands of calls a second, so the first looks come soon.
    long usual = Math.max(MIN_TICK_NANOS, intervalNanos / TICKS_PER_INTERVAL);
    return Math.clamp(nowNanos - changedAtNanos, MIN_TICK_NANOS, usual);
  }

  /** Leaves the target at the concurrency decided on, not at a probe. */
  public void finish() {
    if (target.concurrency() == applied) {
      apply(chosen);
    }
  }

  private void startFromTarget() {
    chosen = target.concurrency();
    applied = chosen;
    restart(chosen, "it was out of bounds");
  }

  private void restart(int limit, String reason) {
    choose(limit, reason);
    former = 0;
    failedAt = 0;
    longestStep = 2;
    cutFrom = 0;
    restLength = SHORT_REST;
    rest(0);
  }

  private void measure(TunerWindow tick) {
    owedCompletions = Math.max(0, owedCompletions - tick.done().completed());
    boolean surplus = settling && tick.done().running() > applied;
    window = surplus ? TunerWindow.EMPTY : window.plus(tick);
    if (settling && !surplus && window.ended() >= Math.max(1, window.done().running())) {
      settling = false;
      window = TunerWindow.EMPTY;
    }
    if (cutFrom == 0) {
      watch(tick);
    }
    sinceCut = cutFrom == 0 ? TunerWindow.EMPTY : sinceCut.plus(tick);
    TunerWindow seen = window;
    long counted = cutFrom == 0 ? seen.done().goal() : seen.ended();
    boolean full =
        !settling
            && seen.nanos() >= intervalNanos
            && counted >= WINDOW_COMPLETIONS * (cutFrom > 0 && cutForFailures ? 4L : 1L)
            && seen.ended() >= 3L * seen.done().running();
    lastFailureNanos = tick.done().failed() > 0 ? lastTickNanos : lastFailureNanos;
    window = full ? TunerWindow.EMPTY : window;
    if (full && mayBeSpoilt(seen)) {
      return;
    }
    if (full) {
      lastWindow = seen;
      failures.lowerTo(seen);
    }
    boolean unused = seen.saturation() < 0.5 && failures.excessIn(seen) <= 0;
    if (unused && chosen < former && (full || seen.nanos() / OVERDUE > intervalNanos)) {
      restart(former, "the limit was not in use");
    } else if (cutFrom > 0) {
      checkCut(seen, full);
    } else if (full) {
      climb(seen);
    } else if (applied != chosen
        && seen.nanos() / OVERDUE > Math.max(intervalNanos, lastWindow.nanos())) {
      restLonger();
    }
  }

  /** Surplus calls may hang until a timeout. Until they have gone, a lower limit looks worse. */
  private boolean mayBeSpoilt(TunerWindow seen) {
    boolean lowered =
        cutFrom > 0
            ? failures.excessIn(seen) > 0
            : applied == chosen && trial != null && trial.hasProbedHigher();
    return lowered
        && lastFailureNanos > changedAtNanos - PATIENCE * (double) intervalNanos
        && (lastTickNanos - changedAtNanos) / PATIENCE < intervalNanos
        && seen.goalPerSecond() < 0.95 * lastWindow.goalPerSecond();
  }

  private void watch(TunerWindow tick) {
    TunerWindow slow = latency.add(tick, chosen);
    if (owedCompletions > 0 && settling) {
      charge(tick); // The work that a withdrawn probe let in has yet to leave.
      return;
    }
    TunerWindow failing = failures.add(tick, applied == chosen);
    longestStep = failing == null ? longestStep : GENTLE_STEP;
    if (failing != null && trial != null && trial.hasProbedHigher()) {
      failedAt = trial.probe;
      charge(failing);
      rest(SHORT_REST);
    } else if (failing != null) {
      beginCut(failing, 0);
      halveForFailures(failing);
    } else if (slow != null) {
      beginCut(slow, slow.perSecond(slow.done().completed()));
      double usual = latency.usualNanos();
      int needed = (int) Math.ceil(slow.perSecond(slow.ended()) * usual / 1e9);
      String rise =
          String.format(
              Locale.ROOT,
              "latency rose from %.1f ms to %.1f ms",
              usual / 1e6,
              slow.latencyNanos() / 1e6);
      choose(Math.min(needed, chosen / 2), rise);
    }
  }

  private void charge(TunerWindow failing) {
    owedCompletions += (long) (COMPLETIONS_PER_FAILURE * Math.max(0, failures.excessIn(failing)));
  }

  /**
   * An alarm cannot tell an overloaded backend from one that is slow or failing whatever its load.
   * So the cut comes first: if throughput falls with the limit, load was not the cause.
   */
  private void beginCut(TunerWindow evidence, double perSecond) {
    cutFrom = chosen;
    cutPerSecond = perSecond;
    former = Math.max(former, chosen);
    cutForFailures = false;
    failedAt = trial != null && trial.hasProbedHigher() ? trial.probe : 0;
    lastWindow = evidence;
    window = TunerWindow.EMPTY;
    trial = null;
  }

  private void halveForFailures(TunerWindow failing) {
    cutForFailures = true;
    failedAt = Math.clamp(failing.done().running(), 1, chosen);
    choose(failedAt / 2, Math.round(100 * failing.failedShare()) + "% of the work failed");
  }

  private void checkCut(TunerWindow after, boolean full) {
    boolean failing = failures.excessIn(after) > 0;
    double perSecond = after.perSecond(after.done().completed());
    boolean held = perSecond >= HELD * cutPerSecond;
    if (!full) {
      // A flood of failures needs no whole window.
      if (!settling
          && chosen > min
          && after.done().failed() > 10 * (after.done().completed() + 1)) {
        halveForFailures(after);
      }
    } else if (held && chosen > min && failing) {
      cutPerSecond = perSecond;
      halveForFailures(after);
    } else if (held && chosen > min && !cutForFailures) {
      cutPerSecond = Math.max(cutPerSecond, perSecond);
      choose(chosen / 2, "throughput held with less");
    } else {
      if (failing) {
        failures.accept((held ? after : sinceCut).failedShare());
        failedAt = 0;
      }
      if (!held && failing) {
        choose(cutFrom, "as much fails with less");
      } else if (!held) {
        int needed = (int) Math.min(cutFrom, Math.round(chosen * cutPerSecond / perSecond));
        choose(
            failedAt == 0 ? needed : Math.min(needed, failedAt - 1), "work is as slow with less");
      }
      latency.accept(after.latencyNanos());
      cutFrom = 0;
      owedCompletions = 0;
      restLength = SHORT_REST;
      rest(SHORT_REST);
      regain(GENTLE_STEP);
    }
  }

  private void climb(TunerWindow seen) {
    TunerTrial current = trial;
    if (current == null) {
      if (--restLeft <= 0) {
        // A long step shows a gentle slope through the noise, and a short one finds a sharp knee.
        tryNext(seen, rests++ % 2 == 0 ? FIRST_STEP : SHORT_STEP, 0);
      } else if (restLeft % SHORT_REST == 0) {
        regain(GENTLE_STEP);
      }
      return;
    }
    boolean higher = current.probe > current.base;
    boolean unused = higher && applied == current.probe && seen.done().running() <= current.base;
    switch (unused ? TunerTrial.Verdict.KEEP : current.add(seen)) {
      case OPEN -> apply(current.limit());
      case KEEP -> {
        failedAt = higher ? 0 : failedAt;
        if (current.isQuick) {
          rest(restLeft);
        } else {
          tryNext(seen, step, waysTried);
        }
      }
      case ADOPT -> {
        latency.expect(current.slowdown());
        choose(current.probe, higher ? "throughput rose with more" : "throughput held with less");
        failedAt = chosen >= failedAt ? 0 : failedAt;
        former = chosen * SHORT_STEP > former ? 0 : former;
        restLength = SHORT_REST;
        rest(SHORT_REST);
        double longer = Math.min(2, step * step);
        if (!(higher && regain(longer))) {
          tryNext(seen, longer, higher ? 0 : 1);
        }
      }
    }
  }

  /** Starts a quick trial towards the former limit, if there is one. Returns whether it did. */
  private boolean regain(double factor) {
    step = factor;
    return chosen < former && begin(Math.min(more(), former), true);
  }

  /** Tries more, then a longer queue, then less; so many of these ways have been tried already. */
  private void tryNext(TunerWindow seen, double factor, int tried) {
    step = chosen < former ? Math.min(factor, GENTLE_STEP) : factor;
    waysTried = tried;
    if (waysTried == 0) {
      waysTried++;
      if (seen.saturation() > 0 && begin(more(), false)) {
        return;
      }
    }
    // Under a light load a lower limit completes just as much, but later. That is no saving.
    boolean mayLower = waysTried++ == 1 && seen.saturation() > 0.9;
    if (growQueue(seen.done())) {
      rest(0);
    } else if (mayLower
        && begin(Math.clamp(Math.min(chosen - 1, Math.round(chosen / step)), min, max), false)) {
      return;
    } else if (step > FIRST_STEP) {
      tryNext(seen, Math.sqrt(step), 0);
    } else {
      restLonger();
    }
  }

  /**
   * The queue is the constraint if it both turned work away and ran dry, as with bursts. If it
   * never runs dry, a longer one would only add delay.
   */
  private boolean growQueue(Load done) {
    long significant =
        done.emptyPolls() == 0 ? Long.MAX_VALUE : Math.max(2, done.completed() / 100);
    TunerTarget.Growth growth = done.quotaPosts() >= significant ? target.growQuota() : null;
    Setting setting = growth == null ? Setting.CAPACITY : Setting.QUOTA;
    if (growth == null && done.fullPosts() + done.quotaPosts() >= significant) {
      growth = target.growCapacity();
    }
    if (growth != null) {
      report(
          setting, growth.from(), growth.to(), "posts found no room in a queue that also ran dry");
    }
    return growth != null;
  }

  private int more() {
    long probe = Math.round(chosen * Math.min(step, longestStep));
    probe = failedAt == 0 ? probe : Math.min(probe, ((long) chosen + failedAt) / 2);
    return owedCompletions > 0 ? chosen : Math.clamp(Math.max(chosen + 1L, probe), min, max);
  }

  /** Starts a trial, unless the probe is the chosen limit. Returns whether it did. */
  private boolean begin(int probe, boolean quick) {
    apply(chosen);
    trial = probe == chosen ? null : new TunerTrial(chosen, probe, quick);
    return trial != null;
  }

  private void restLonger() {
    restLength = lastWindow.saturation() < 0.5 ? SHORT_REST : Math.min(LONG_REST, 2 * restLength);
    rest(restLength);
  }

  private void rest(int windows) {
    begin(chosen, false);
    restLeft = windows;
  }

  /** Decides on a concurrency, or on the bound that it passes. */
  private void choose(int concurrency, String reason) {
    int before = chosen;
    chosen = Math.clamp(concurrency, min, max);
    apply(chosen);
    if (chosen != before) {
      report(Setting.CONCURRENCY, before, chosen, reason);
    }
  }

  private void apply(int concurrency) {
    if (concurrency != applied) {
      applied = concurrency;
      target.setConcurrency(concurrency);
      settling = true;
      window = TunerWindow.EMPTY;
      changedAtNanos = lastTickNanos;
    }
  }

  private void report(Setting setting, int from, int to, String reason) {
    Duration at = Duration.ofNanos(lastTickNanos);
    decisions.accept(new Decision(at, setting, from, to, lastWindow.goalPerSecond(), reason));
  }
}
