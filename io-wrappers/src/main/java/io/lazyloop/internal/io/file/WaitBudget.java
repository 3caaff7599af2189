package io.lazyloop.internal.io.file;

import static java.util.Objects.requireNonNull;

import io.lazyloop.internal.loop.Carrier;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Bounds the memory of the threads that are unmounted in a file read.
 *
 * <p>Stock keeps such a thread on its carrier, so a batch of tasks runs a few at a time. Here each
 * unmount lets the next task start, and the whole batch could be in memory at once. So a thread
 * takes a share of this budget before it unmounts, and gives it back when it runs again. A thread
 * that gets no share reads in place, as on stock.
 */
final class WaitBudget {
  /** What {@link #take} returns if too little is left. */
  static final long REFUSED = -1;

  private static final long TOTAL_BYTES = Math.min(64 << 20, Runtime.getRuntime().maxMemory() / 8);

  /** About as fast as a core can clear new memory. */
  private static final long BYTES_PER_NANO = 8;

  /** Written by each green thread that takes or gives back a share. */
  private static final AtomicLong TAKEN = new AtomicLong();

  private WaitBudget() {}

  /**
   * Takes a share for a read that holds this many bytes, and for the caller's own heap. Returns the
   * share, which the caller must give back, or {@link #REFUSED}.
   *
   * @param crowd about how many threads may wait, however much heap they hold
   */
  static long take(long bytes, int crowd) {
    // Nothing tells how much heap a thread holds, but its slice's length bounds what it has filled.
    long heapBytes = requireNonNull(Carrier.current()).sliceNanos() * BYTES_PER_NANO;
    long share = Math.min(bytes, TOTAL_BYTES + 1) + Math.clamp(heapBytes, 0, TOTAL_BYTES / crowd);
    for (long taken; (taken = TAKEN.get()) + share <= TOTAL_BYTES; ) {
      if (TAKEN.compareAndSet(taken, taken + share)) {
        return share;
      }
    }
    return REFUSED;
  }

  static void giveBack(long share) {
    TAKEN.addAndGet(-share);
  }
}
