package io.lazyloop.internal.policy;

import static io.lazyloop.internal.policy.Tuning.YOUNG_SLICES;

import org.jspecify.annotations.Nullable;

/**
 * What the scheduler has learnt about one thread. The carrier of each slice and the watchdog write
 * it, without ordering: a lost write only spoils one forecast.
 */
public abstract class ThreadHistory {
  /** Whether it ran on for long, the last time that it woke or started another thread. */
  public boolean goesOnAfterWaking;

  private final Family family;
  private @Nullable Family children;

  /** How many slices it has had, while it is young. */
  private byte slices;

  private boolean lastComputed;
  private boolean lastTwoComputed;
  private boolean everComputed;
  private boolean everLong;

  /** Whether its family has counted the running slice in advance. */
  private boolean onTrial;

  /** Written by the thread's maker, before it starts. */
  private boolean timeSliced;

  protected ThreadHistory(Family family) {
    this.family = family;
  }

  /** Whether the thread has run to its end. */
  protected abstract boolean hasEnded();

  public final Family children() {
    Family known = children;
    if (known == null) {
      known = new Family();
      children = known;
    }
    return known;
  }

  /**
   * It was written as a platform thread, and counts on the kernel to run any number of its kind at
   * once. So it never waits for a core, keeps its priority, and counts against no limit.
   */
  public final void expectTimeSlicing() {
    timeSliced = true;
  }

  public final boolean expectsTimeSlicing() {
    return timeSliced;
  }

  /** Whether its next slice is expected to compute, and so must wait for a core. */
  public final boolean needsCore() {
    return !timeSliced && (lastTwoComputed || (slices < YOUNG_SLICES && family.isBatch()));
  }

  /**
   * Returns whether a slice may begin without a core. While siblings compute, it is counted with
   * them until it proves short: or many would start before the watchdog had judged the first.
   */
  public final boolean tryBegin() {
    if (timeSliced || lastTwoComputed || slices >= YOUNG_SLICES || family.isQuick()) {
      return timeSliced || !lastTwoComputed;
    }
    onTrial = !everComputed && family.tryCount();
    return onTrial || !family.isBatch();
  }

  /** The watchdog calls this during a slice, because the siblings cannot wait for its end. */
  public final void computes() {
    if (!everComputed && !onTrial && !timeSliced && slices < YOUNG_SLICES) {
      var _ = family.tryCount();
    }
    everComputed = true;
    onTrial = false;
  }

  /** A child is quick if it ends, or grows up, without a long slice. */
  public final void sliceEnded(boolean wasLong, boolean computed) {
    everLong |= wasLong;
    if (computed) {
      computes();
    } else if (onTrial) {
      onTrial = false;
      family.uncount();
    }
    lastTwoComputed = computed && lastComputed;
    lastComputed = computed;
    if (slices < YOUNG_SLICES) {
      slices++;
      if (!everLong && !family.isQuick() && (slices == YOUNG_SLICES || hasEnded())) {
        family.clear();
      }
    }
  }
}
