package io.lazyloop.internal.policy;

import static io.lazyloop.internal.policy.Tuning.CROWDED_GAP_NANOS;
import static io.lazyloop.internal.policy.Tuning.LOOK_NANOS;
import static io.lazyloop.internal.policy.Tuning.MAX_LOOKS;
import static io.lazyloop.internal.policy.Tuning.MIN_LOOKS;
import static io.lazyloop.internal.policy.Tuning.OVERDUE_NANOS;
import static io.lazyloop.internal.policy.Tuning.WAKE_UP_NANOS;

/**
 * What one loop needs from the others (promise 1).
 *
 * <p>Work is stolen by its measured wait. A loop cannot measure while it is in a slice, so an idle
 * loop, the <em>standby</em>, looks on its behalf. A standby that never rested would cost more than
 * a light load itself. So each slow slice buys as many looks as the wait that it caused would pay
 * for, and a loop with only short slices goes unwatched.
 *
 * <p>The loop's holder writes the fields, and a thief clears {@code urgent}. Others read them,
 * without ordering, only while this one asks for help.
 */
public final class Demand {
  /** The oldest waiting task has waited at least since this time. */
  private long waitingSinceNanos;

  /** The tasks before this position of the queue were there at that time. */
  private long markedPosition;

  private int looksLeft;
  private long lookSpentNanos;
  private long calledNanos;

  /** Whether the running slice has queued a task and is expected to go on. A thief clears it. */
  private boolean urgent;

  /** Whether the loop has had no time to spare, so that any wait costs the program throughput. */
  private boolean saturated;

  private boolean busy;

  /**
   * Whether the loop that it would wake has no core. It still calls now and then, so that the
   * waiter for an unfair lock has its chances (promise 5).
   */
  private boolean crowded;

  public Demand(long now) {
    waitingSinceNanos = now;
    lookSpentNanos = now;
    calledNanos = now;
  }

  /**
   * Takes the state of the queue behind the slice that begins.
   *
   * @param taken how many tasks have ever left the queue
   * @param added how many have ever entered it
   * @param helperHasCore whether the loop that a call would wake has a core
   */
  public void sliceBegins(long now, long taken, long added, boolean helperHasCore) {
    crowded = !helperHasCore;
    urgent = false;
    if (taken >= markedPosition) {
      markWaiting(now, added);
    }
    if (looksLeft > 0 && now - lookSpentNanos >= LOOK_NANOS) {
      lookSpentNanos = now;
      looksLeft--;
    }
  }

  public void markWaiting(long sinceNanos, long added) {
    waitingSinceNanos = sinceNanos;
    markedPosition = added;
  }

  public long waitingSinceNanos() {
    return waitingSinceNanos;
  }

  public void sliceLasted(long nanos) {
    if (nanos > (crowded ? CROWDED_GAP_NANOS : LOOK_NANOS)) {
      long bought = MIN_LOOKS + (nanos - LOOK_NANOS) / WAKE_UP_NANOS;
      looksLeft = (int) Math.min(looksLeft + bought, MAX_LOOKS);
    }
  }

  /** The loop has work of unknown length, or is about to run a long slice. */
  public void watchBriefly() {
    if (!crowded) {
      looksLeft = Math.max(looksLeft, MIN_LOOKS);
    }
  }

  public void loadIs(int busyPercent) {
    saturated = busyPercent >= Tuning.SATURATED_PERCENT;
    busy = busyPercent >= Tuning.BUSY_PERCENT;
  }

  /**
   * How long a slice may go on after waking a thread, before another loop is worth calling. On a
   * busy loop that adds throughput. Otherwise it pays only if the thread would start sooner.
   */
  public long handOverNanos() {
    return busy ? Tuning.HAND_OVER_NANOS : Tuning.BRIEF_NANOS;
  }

  /** Whether a slice that spins after waking a thread has called a helper, or will learn to. */
  public boolean handsOver() {
    return urgent || busy;
  }

  /** How long a slice may be with a task behind it, by the same reckoning. */
  public long briefNanos() {
    return busy ? Tuning.BRIEF_NANOS : OVERDUE_NANOS;
  }

  public boolean isCrowded() {
    return crowded;
  }

  public boolean wantsStandby() {
    return looksLeft > 0;
  }

  /** Whether whatever is queued has waited long enough to be stolen. */
  public boolean isOverdue(long now, boolean thiefHasCore) {
    long waitedNanos = now - waitingSinceNanos;
    if (crowded && !thiefHasCore) {
      return urgent || waitedNanos > Tuning.CROWDED_OVERDUE_NANOS;
    }
    return urgent || saturated || waitedNanos > OVERDUE_NANOS;
  }

  /** With tasks waiting: whether to wake another loop now. The last one woken is given time. */
  public boolean shouldCall(long now) {
    if (!isOverdue(now, false)
        || now - calledNanos <= (crowded ? CROWDED_GAP_NANOS : OVERDUE_NANOS)) {
      return false;
    }
    calledNanos = now;
    return true;
  }

  /** The slice that begins is not expected to be brief, so whatever waits will be overdue. */
  public void expectOverdue(long now) {
    if (crowded) {
      urgent = now - calledNanos > CROWDED_GAP_NANOS;
    } else {
      waitingSinceNanos = now - OVERDUE_NANOS - 1;
    }
  }

  /** Returns whether to wake another loop, which is not so while one is on its way. */
  public boolean becomeUrgent(long now) {
    if (urgent || (crowded && now - calledNanos <= CROWDED_GAP_NANOS)) {
      return false;
    }
    urgent = true;
    calledNanos = crowded ? now : calledNanos;
    return true;
  }

  public boolean isUrgent() {
    return urgent;
  }

  /** A thief has come, so the slice's next task needs another. */
  public void thiefCame() {
    urgent = false;
  }
}
