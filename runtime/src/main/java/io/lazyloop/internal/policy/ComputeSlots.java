package io.lazyloop.internal.policy;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Counts the carriers that are in a long slice, on a loop or off it. A long runner starts only
 * while there are fewer than the limit, which begins as the number of loops (promise 3). A slice
 * that is found to be long after it has begun takes a slot regardless, so the count can pass that
 * limit.
 */
public final class ComputeSlots {
  /** Changed by carriers and by the watchdog. */
  private final AtomicInteger taken = new AtomicInteger();

  /** The slices that compute on without their slot. Changed by carriers and by the watchdog. */
  private final AtomicInteger exempted = new AtomicInteger();

  /**
   * Whether one thread that is under way may run without a slot. The watchdog sets it, and so does
   * the end of such a slice. The taker clears it, and so does the end of a slice that had a slot.
   */
  private final AtomicBoolean passOffered = new AtomicBoolean();

  /** Written by whoever sets the parallelism. Slices that have begun keep their slots. */
  private volatile int limit;

  public ComputeSlots(int limit) {
    this.limit = limit;
  }

  public int limit() {
    return limit;
  }

  public void setLimit(int slots) {
    limit = slots;
  }

  public int free() {
    return limit - taken.get();
  }

  /** Whether some slice that was given a slot still computes, with or without it. */
  public boolean anyComputes() {
    return taken.get() > 0 || exempted.get() > 0;
  }

  public void offerPass() {
    passOffered.set(true);
  }

  public boolean hasPass() {
    return passOffered.get();
  }

  /**
   * One carrier's part in the count.
   *
   * <pre>
   * from           to       by        when
   * NONE           HELD     carrier   it is about to run a long runner
   * NONE           PASS     carrier   the same, with the pass in place of a slot
   * NONE, BLOCKED  HELD     watchdog  it finds the slice computing
   * NONE, HELD     BLOCKED  watchdog  it finds the slice blocked, or one that needs no slot
   * HELD           EXEMPT   watchdog  no long slice has ended for a while, so one more may start
   * EXEMPT         RESTING  watchdog  it finds the slice blocked
   * RESTING        EXEMPT   watchdog  it finds the slice computing
   * any            NONE     carrier   the slice has ended
   * </pre>
   *
   * The watchdog leaves NONE only while it has borrowed the carrier's loop, which keeps the slice
   * from ending.
   */
  public final class Slot {
    private static final int NONE = 0;
    private static final int HELD = 1;
    private static final int BLOCKED = 2;
    private static final int EXEMPT = 3;
    private static final int PASS = 4;
    private static final int RESTING = 5;

    private final AtomicInteger state = new AtomicInteger();

    /** The carrier itself. Returns whether its slice now has a slot. */
    public boolean tryAcquire() {
      for (int count; (count = taken.get()) < limit; ) {
        if (taken.compareAndSet(count, count + 1)) {
          if (!state.compareAndSet(NONE, HELD)) {
            taken.decrementAndGet(); // The watchdog was first, and decides whether it counts.
          }
          return true;
        }
      }
      return false;
    }

    /** The carrier itself. Returns whether its slice may now run beside those with slots. */
    public boolean tryTakePass() {
      return passOffered.compareAndSet(true, false) && state.compareAndSet(NONE, PASS);
    }

    /** The watchdog has borrowed the loop of a slice that stalls it. */
    public void stalledOnLoop(boolean needsSlot) {
      state.compareAndSet(NONE, BLOCKED);
      found(needsSlot);
    }

    /** The watchdog has looked at a slice that is known to be long. */
    public void found(boolean needsSlot) {
      if (needsSlot && state.compareAndSet(BLOCKED, HELD)) {
        taken.incrementAndGet();
      } else if (!needsSlot && state.compareAndSet(HELD, BLOCKED)) {
        taken.decrementAndGet();
      } else if (needsSlot && state.compareAndSet(RESTING, EXEMPT)) {
        exempted.incrementAndGet();
      } else if (!needsSlot && state.compareAndSet(EXEMPT, RESTING)) {
        exempted.decrementAndGet();
      }
    }

    public void exempt() {
      if (state.compareAndSet(HELD, EXEMPT)) {
        exempted.incrementAndGet();
        taken.decrementAndGet();
      }
    }

    public void release() {
      int was = state.getAndSet(NONE);
      if (was == HELD) {
        taken.decrementAndGet();
      } else if (was == EXEMPT) {
        exempted.decrementAndGet();
      }
      if (was == HELD || was == PASS) {
        passOffered.set(was == PASS);
      }
    }

    /** Whether the slice is known to be long, whether or not it counts. */
    public boolean isInUse() {
      return state.get() != NONE;
    }

    /** Whether it is known to be long, and has not been found blocked. */
    public boolean computes() {
      int seen = state.get();
      return seen == HELD || seen == EXEMPT || seen == PASS;
    }

    public boolean isHeld() {
      return state.get() == HELD;
    }

    public boolean isExempt() {
      int seen = state.get();
      return seen == EXEMPT || seen == RESTING;
    }

    public boolean hasPass() {
      return state.get() == PASS;
    }

    public boolean isBlocked() {
      return state.get() == BLOCKED;
    }
  }
}
