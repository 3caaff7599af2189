package io.lazyloop.internal.tuner;

import io.lazyloop.Tuner.Decision;
import io.lazyloop.Tuner.Setting;
import java.time.Duration;
import java.util.function.Consumer;

/**
 * The target's concurrency, and the window that is being measured at it. The <i>chosen</i> value is
 * the one decided on. The <i>applied</i> value is in force, and differs during a probe.
 *
 * <p>After a change the limit is <i>settling</i>: the work that the old limit admitted has to leave
 * before a window starts.
 */
final class TunedLimit {
  final int min;
  final int max;
  private final TunerTarget target;
  private final Consumer<Decision> decisions;

  private int chosen;
  private int applied;
  private boolean settling;
  private TunerWindow window = TunerWindow.EMPTY;
  private long elapsedNanos;
  private long changedAtNanos;

  TunedLimit(TunerTarget target, int min, int max, Consumer<Decision> decisions) {
    this.target = target;
    this.min = min;
    this.max = max;
    this.decisions = decisions;
    takeFromTarget();
  }

  int chosen() {
    return chosen;
  }

  int applied() {
    return applied;
  }

  boolean isSettling() {
    return settling;
  }

  long nanosSinceChange() {
    return elapsedNanos - changedAtNanos;
  }

  boolean wasSetByOthers() {
    return target.concurrency() != applied;
  }

  /** Starts afresh from the value that the target has now. */
  void takeFromTarget() {
    chosen = target.concurrency();
    applied = chosen;
    window = TunerWindow.EMPTY;
    choose(chosen, 0, "it was out of bounds");
  }

  void add(TunerWindow tick) {
    elapsedNanos += tick.nanos();
    window = window.plus(tick);
    if (settling && tick.peakRunning() > applied) {
      // Work that started while the surplus was still running has suffered from it too.
      window = new TunerWindow(0, window.nanos(), 0, 0, 0, 0, 0, 0, 0, 0, 0);
    } else if (settling && window.ended() >= Math.max(1, window.peakRunning())) {
      settling = false;
      window = TunerWindow.EMPTY;
    }
  }

  /** Lets time pass that belongs in no window. */
  void skip(long nanos) {
    elapsedNanos += nanos;
  }

  /** The ticks since the last change, the end of settling or {@link #takeWindow}. */
  TunerWindow window() {
    return window;
  }

  TunerWindow takeWindow() {
    TunerWindow full = window;
    window = TunerWindow.EMPTY;
    return full;
  }

  /** Decides on a concurrency, or on the bound that it passes. */
  void choose(int concurrency, double perSecond, String reason) {
    int before = chosen;
    chosen = Math.clamp(concurrency, min, max);
    apply(chosen);
    if (chosen != before) {
      report(Setting.CONCURRENCY, before, chosen, perSecond, reason);
    }
  }

  void apply(int concurrency) {
    if (concurrency != applied) {
      applied = concurrency;
      target.setConcurrency(concurrency);
      settling = true;
      window = TunerWindow.EMPTY;
      changedAtNanos = elapsedNanos;
    }
  }

  void report(Setting setting, int from, int to, double perSecond, String reason) {
    decisions.accept(
        new Decision(Duration.ofNanos(elapsedNanos), setting, from, to, perSecond, reason));
  }
}
