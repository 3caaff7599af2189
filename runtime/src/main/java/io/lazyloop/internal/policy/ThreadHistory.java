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

  // A bit for each of its latest slices, the last one lowest.
  private byte computedBits;
  private byte blockedBits;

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
    return !timeSliced && (twice(computedBits) || (slices < YOUNG_SLICES && family.isBatch()));
  }

  /**
   * Whether it is a converted thread that keeps its carrier in blocking calls, slice after slice.
   */
  public final boolean expectsToBlock() {
    return timeSliced && twice(blockedBits);
  }

  /** One slice proves nothing: the kernel may have preempted it, or its code was cold. */
  private static boolean twice(byte bits) {
    return (bits & 0b11) == 0b11;
  }

  /**
   * Returns whether a slice may begin without a core. While siblings compute, it is counted with
   * them until it proves short: or many would start before the watchdog had judged the first.
   */
  public final boolean tryBegin() {
    if (timeSliced || twice(computedBits) || slices >= YOUNG_SLICES || family.isQuick()) {
      return timeSliced || !twice(computedBits);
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
  public final void sliceEnded(boolean wasLong, boolean computed, boolean blocked) {
    everLong |= wasLong;
    if (computed) {
      computes();
    } else if (onTrial) {
      onTrial = false;
      family.uncount();
    }
    computedBits = (byte) (computedBits << 1 | (computed ? 1 : 0));
    blockedBits = (byte) (blockedBits << 1 | (blocked ? 1 : 0));
    if (slices < YOUNG_SLICES) {
      slices++;
      if (!everLong && !family.isQuick() && (slices == YOUNG_SLICES || hasEnded())) {
        family.clear();
      }
    }
  }
}
