package io.lazyloop.internal.policy;

/**
 * When more threads may compute than there are cores (promises 3 and 5). Those that do may be
 * spinning until a queued thread runs, or may never stop. But they may as well be a batch that fits
 * in the heap only a few at a time. So one more is let in only while nothing finishes, at doubling
 * intervals, and a slice that does finish shows how long an interval must be to mean anything.
 *
 * <p>Doubling would make a thread wait for ever behind a few dozen spinners, as when it is opening
 * the connection that they all want. So threads that are under way have passes, which come at a
 * steady rate. Such a thread has its memory already, and its pass never starts another.
 */
public final class Growth {
  /**
   * The interval stops doubling after this many steps, at some days, so that it cannot overflow.
   */
  private static final int MAX_DOUBLINGS = 24;

  private final long firstIntervalNanos;
  private final long tightHeapNanos;
  private final int step;

  // The watchdog and any carrier that ends a long slice write these. A lost write moves one step.
  private volatile long learntNanos;
  private volatile long intervalStartNanos;

  // Watchdog.
  private boolean waiting;
  private long passNanos;
  private long collectAfterNanos;

  public Growth(long stallNanos, int loops) {
    firstIntervalNanos = Tuning.FIRST_GROWTH_STALLS * stallNanos;
    tightHeapNanos = Tuning.TIGHT_HEAP_STALLS * stallNanos;
    collectAfterNanos = tightHeapNanos;
    step = Math.max(1, loops / 2);
  }

  public long firstIntervalNanos() {
    return firstIntervalNanos;
  }

  /** How many more threads each step lets in. */
  public int step() {
    return step;
  }

  @SuppressWarnings("NonAtomicVolatileUpdate")
  public void sliceFinished(long nanos, long now) {
    learntNanos = Math.max(2 * nanos, learntNanos / 2);
    intervalStartNanos = now;
  }

  /**
   * The watchdog asks on each look.
   *
   * @param someoneWaits whether a thread or a loop waits for a slot
   * @param extra how many threads that earlier steps let in are still computing
   */
  @SuppressWarnings("NonAtomicVolatileUpdate")
  public boolean isDue(boolean someoneWaits, int extra, long now) {
    if (someoneWaits && !waiting) {
      // Spinners finish only after a wait for growth, so each such wait would lengthen the next.
      learntNanos = Math.min(learntNanos, Tuning.REMEMBERED_INTERVALS * firstIntervalNanos);
      intervalStartNanos = now;
      passNanos = now;
    }
    waiting = someoneWaits;
    long doubled = firstIntervalNanos << Math.min(extra / step, MAX_DOUBLINGS);
    return someoneWaits && now - intervalStartNanos >= Math.max(doubled, learntNanos);
  }

  /** The watchdog asks after {@link #isDue}, while a thread that is under way waits. */
  public boolean isPassDue(long now) {
    long intervalNanos =
        Math.clamp(
            learntNanos, firstIntervalNanos, Tuning.REMEMBERED_INTERVALS * firstIntervalNanos);
    if (now - intervalStartNanos < intervalNanos || now - passNanos < intervalNanos) {
      return false;
    }
    passNanos = now;
    return true;
  }

  /** Whether a JVM that answers nothing has waited too long for room in its heap. */
  public boolean isOverdue(long now) {
    return now - intervalStartNanos > tightHeapNanos;
  }

  /**
   * Whether to ask for a collection, because garbage may be all that keeps spinners waiting. Each
   * request doubles the wait before the next, so a program whose heap is really full pays for few.
   */
  public boolean shouldCollect(long now) {
    if (now - intervalStartNanos <= collectAfterNanos) {
      return false;
    }
    collectAfterNanos *= 2;
    return true;
  }

  /** The last collection made room, so it was worth its pause. */
  public void collectionHelped() {
    collectAfterNanos = tightHeapNanos;
  }

  public void grew(long now) {
    intervalStartNanos = now;
  }
}
