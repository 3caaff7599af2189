package io.lazyloop.internal.policy;

/** When a slice that stalls its loop loses it, and when a long slice gives way (promise 3). */
public final class ReliefRules {
  private final long stallNanos;
  private final int loops;

  public ReliefRules(long stallNanos, int loops) {
    this.stallNanos = stallNanos;
    this.loops = loops;
  }

  /**
   * A loop that gets a new carrier competes with the slice for a core, and may start another like
   * it. So it gets one only if work waits that the other loops cannot take, or after a long time;
   * and not while more threads compute than there are slots.
   */
  public boolean relievesComputing(
      long sliceNanos, boolean workWaits, int stalledLoops, int freeSlots) {
    return freeSlots >= 0
        && ((workWaits && stalledLoops > loops / 2)
            || sliceNanos > Tuning.COVERED_STALLS * stallNanos);
  }

  /** A blocked slice needs no core, but each that is relieved lets another thread take memory. */
  public boolean relievesBlocked(long sliceNanos, int offLoopCarriers, boolean heapHasRoom) {
    return offLoopCarriers < loops
        || heapHasRoom
        || sliceNanos > Tuning.TIGHT_HEAP_STALLS * stallNanos;
  }

  /**
   * Whether a thread whose socket is always ready yields (promise 5). It does so only for a thread
   * that is under way, or to free a loop that relief would not (promise 2).
   */
  public boolean yields(long sliceNanos, boolean onLoop, int freeSlots, boolean startedOnesWait) {
    return sliceNanos > stallNanos && (startedOnesWait || (onLoop && freeSlots < 0));
  }
}
