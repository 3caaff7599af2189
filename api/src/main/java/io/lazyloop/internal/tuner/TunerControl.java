package io.lazyloop.internal.tuner;

import io.lazyloop.Tuner.Decision;
import io.lazyloop.internal.Load;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A tuner's reasoning: the search for throughput, and two alarms that overrule it. It has no thread
 * or clock of its own. One thread at a time calls it.
 *
 * <pre>
 * searching -> cutting    latency has risen, or work fails at the chosen limit
 * searching -> searching  work fails at a higher probe, which is withdrawn
 * searching -> searching  latency rises at a lower probe, which is withdrawn
 * cutting   -> searching  the cut has been checked, and kept or taken back
 * either    -> searching  someone else has set the limit
 * </pre>
 */
public final class TunerControl {
  /** While work runs, the counts are read this often in an interval, to see failures early. */
  private static final int TICKS_PER_INTERVAL = 10;

  private static final long MIN_TICK_NANOS = 1_000_000;

  private final TunerTarget target;
  private final long intervalNanos;
  private final TunedLimit limit;
  private final LatencyAlarm latency;
  private final FailureAlarm failures = new FailureAlarm();
  private final LateFailures late;
  private final TunerSearch search;

  private long lastTickNanos;
  private Load lastCounts;
  private long lastGapNanos;
  private @Nullable TunerCut cut;

  /** A probe has been withdrawn for its failures, and the work that it let in has yet to leave. */
  private boolean withdrawing;

  public TunerControl(
      TunerTarget target,
      int min,
      int max,
      long intervalNanos,
      long nowNanos,
      Consumer<Decision> decisions) {
    this.target = target;
    this.intervalNanos = intervalNanos;
    lastTickNanos = nowNanos;
    lastCounts = target.counts();
    limit = new TunedLimit(target, min, max, decisions);
    latency = new LatencyAlarm(intervalNanos);
    late = new LateFailures(intervalNanos);
    search = new TunerSearch(target, limit, intervalNanos, latency::follow);
  }

  /** Reads the counts and acts on them. Returns the nanoseconds until the next tick. */
  public long tick(long nowNanos) {
    if (limit.wasSetByOthers()) {
      limit.takeFromTarget();
      cut = null;
      search.forgetCuts();
      search.restart();
    }
    Load counts = target.counts();
    TunerWindow tick =
        TunerWindow.between(lastCounts, counts, nowNanos - lastTickNanos, limit.applied());
    lastCounts = counts;
    lastTickNanos = nowNanos;
    boolean paused = spansPause(tick);
    lastGapNanos = tick.nanos();
    late.age(tick.nanos());
    if (paused) {
      limit.skip(tick.nanos());
      return nextTickNanos(tick);
    }

    int applied = limit.applied();
    withdrawing &= limit.isSettling();
    limit.add(tick);
    if (cut == null) {
      watch(tick);
    } else if (!limit.isSettling() && cut.check()) {
      cut = null;
      failures.clear();
    }
    if (limit.applied() < applied) {
      late.limitFell(applied, limit.applied());
    }
    return nextTickNanos(tick);
  }

  /** Leaves the target at the concurrency decided on, not at a probe. */
  public void finish() {
    if (!limit.wasSetByOthers()) {
      limit.apply(limit.chosen());
    }
  }

  /**
   * A tick that comes far too late means that the process stood still, so its counts say nothing
   * about the backend. The gap before it is the measure, so that a tuner whose thread is always
   * late still sees something.
   */
  private boolean spansPause(TunerWindow tick) {
    return tick.nanos() / 2 > Math.max(intervalNanos, lastGapNanos);
  }

  private void watch(TunerWindow tick) {
    double probeRatio = (double) limit.applied() / limit.chosen();
    TunerWindow slow = latency.add(tick, probeRatio);
    TunerWindow failing = withdrawing ? null : failures.add(tick, probeRatio == 1);
    if (withdrawing) {
      search.charge(unusualFailures(tick));
    }
    if (failing != null && search.withdrawHigherProbe(unusualFailures(failing))) {
      withdrawing = true;
    } else if (failing != null && late.fellFrom() > limit.chosen() && late.explain(failing)) {
      search.blame(late.fellFrom(), unusualFailures(failing));
    } else if (failing != null) {
      cut = new FailureCut(limit, failures, late, search, intervalNanos, failing);
    } else if (slow != null && probeRatio < 1) {
      // Calls that hang may fill a lower limit. If the trouble is real, the alarm comes again.
      latency.clear();
      search.restLonger();
    } else if (slow != null) {
      cut = new LatencyCut(limit, latency, search, intervalNanos, slow);
    } else {
      TunerWindow measured = search.tick(tick);
      if (measured != null) {
        failures.lowerTo(measured);
      }
    }
  }

  private long unusualFailures(TunerWindow window) {
    return (long) Math.ceil(Math.max(0, failures.excessIn(window)));
  }

  private long nextTickNanos(TunerWindow last) {
    if (last.peakRunning() == 0 && last.ended() == 0) {
      return intervalNanos;
    }
    long usual = Math.max(MIN_TICK_NANOS, intervalNanos / TICKS_PER_INTERVAL);
    // One slot too many can fail thousands of calls a second, so the first looks come soon.
    boolean atRisk = cut != null || limit.applied() > limit.chosen();
    return atRisk ? Math.clamp(limit.nanosSinceChange(), MIN_TICK_NANOS, usual) : usual;
  }
}
