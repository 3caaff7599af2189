package io.lazyloop.internal.io.file;

import static java.util.Objects.requireNonNull;

import io.lazyloop.internal.loop.Carrier;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Bounds the memory of the threads that are unmounted in a file call.
 *
 * <p>Stock keeps such a thread on its carrier, so a batch of tasks runs a few at a time. Here each
 * unmount lets the next task start, and the whole batch could be in memory at once. So a thread
 * takes a share of this budget before it unmounts, and gives it back when it runs again. A thread
 * that gets no share makes its call in place, as on stock.
 */
final class WaitBudget {
  /** What {@link #take} returns if too little is left. */
  static final long REFUSED = -1;

  private static final long TOTAL_BYTES = Math.min(64 << 20, Runtime.getRuntime().maxMemory() / 8);

  /** The least share. It lets 256 threads wait, which is as many as stock has carriers. */
  static final long LEAST_BYTES = 256 << 10;

  /** The least share for direct I/O, whose users want deep queues. */
  static final long LEAST_DIRECT_BYTES = 16 << 10;

  // Nothing tells how much heap a thread holds, but the length of its slice bounds what it has just
  // filled. The least share covers a short slice, and relief ends a long one.
  private static final long BYTES_PER_NANO = 8;
  private static final long SHORT_SLICE_NANOS = 100_000;
  private static final long LONG_SLICE_NANOS = 2_000_000;

  /** Written by each green thread that takes or gives back a share. */
  private static final AtomicLong TAKEN = new AtomicLong();

  private WaitBudget() {}

  /** Takes a share for a call that holds this many bytes, and for the caller's own heap. */
  static long takeWithHeap(long bytes, long leastBytes) {
    long sliceNanos = requireNonNull(Carrier.current()).sliceNanos();
    long fillNanos = Math.clamp(sliceNanos - SHORT_SLICE_NANOS, 0, LONG_SLICE_NANOS);
    long heapBytes = Math.min(fillNanos * BYTES_PER_NANO, TOTAL_BYTES / 2);
    // A pause also makes a slice long, so estimates must leave room for the threads that have none.
    long limit = heapBytes == 0 ? TOTAL_BYTES : TOTAL_BYTES / 4 * 3;
    return take(Math.clamp(bytes, leastBytes, Integer.MAX_VALUE) + heapBytes, limit);
  }

  /** Returns the share, which the caller must give back, or {@link #REFUSED}. */
  static long take(long bytes) {
    return take(bytes, TOTAL_BYTES);
  }

  private static long take(long bytes, long limit) {
    for (long taken; (taken = TAKEN.get()) + bytes <= limit; ) {
      if (TAKEN.compareAndSet(taken, taken + bytes)) {
        return bytes;
      }
    }
    return REFUSED;
  }

  static void giveBack(long share) {
    TAKEN.addAndGet(-share);
  }
}
