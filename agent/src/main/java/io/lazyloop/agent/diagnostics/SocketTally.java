package io.lazyloop.agent.diagnostics;

import io.lazyloop.agent.jdk.ThreadAccess;
import io.lazyloop.internal.loop.Carrier;
import java.util.concurrent.atomic.AtomicLongArray;

/**
 * Socket reads and writes, on the loops and off them. Platform threads have no counter of their own
 * to write, so these are shared, and are kept only while {@code top} is watching.
 */
final class SocketTally {
  private static final int STRIPES = 16;

  /** Two cache lines of longs. */
  private static final int STRIDE = 16;

  private static final int ON_LOOPS = 0;
  private static final int OFF_LOOPS = 1;

  /** When counting stops. Written for each snapshot of {@code top}, before {@code tallying}. */
  private static volatile long deadlineNanos;

  /** Not a {@code LongAdder}: that would use and change the thread's probe, and allocate. */
  private static final AtomicLongArray COUNTS = new AtomicLongArray(STRIPES * STRIDE);

  private SocketTally() {}

  static void watch() {
    deadlineNanos = System.nanoTime() + 2 * Snapshot.MAX_INTERVAL_SECONDS * 1_000_000_000L;
    Diagnostics.tallying = true;
  }

  static void count() {
    int stripe = (int) (ThreadAccess.id(Thread.currentThread()) % STRIPES);
    COUNTS.incrementAndGet(stripe * STRIDE + (Carrier.current() != null ? ON_LOOPS : OFF_LOOPS));
    if (hasLapsed()) {
      Diagnostics.tallying = false;
      if (!hasLapsed()) {
        Diagnostics.tallying = true; // a watcher came in between
      }
    }
  }

  private static boolean hasLapsed() {
    return System.nanoTime() - deadlineNanos > 0;
  }

  static long onLoops() {
    return sum(ON_LOOPS);
  }

  static long offLoops() {
    return sum(OFF_LOOPS);
  }

  private static long sum(int column) {
    long sum = 0;
    for (int stripe = 0; stripe < STRIPES; stripe++) {
      sum += COUNTS.get(stripe * STRIDE + column);
    }
    return sum;
  }
}
