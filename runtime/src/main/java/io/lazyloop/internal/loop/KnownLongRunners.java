package io.lazyloop.internal.loop;

import java.lang.ref.WeakReference;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * The last few threads whose slice was long, which need not stall a loop again to be found out. A
 * thread is known by its task, since the JDK submits the same one each time. Any thread writes
 * here, and a lost write costs one stall.
 */
final class KnownLongRunners {
  private static final int CAPACITY = 16;
  private static final long MEMORY_NANOS = TimeUnit.SECONDS.toNanos(2);

  private final AtomicReferenceArray<@Nullable WeakReference<Runnable>> tasks =
      new AtomicReferenceArray<>(CAPACITY);

  /** A bit for each slot that may be in use, so that the usual look-up is one read. */
  private volatile int used;

  private volatile long lastAddedNanos;
  private int victim;

  boolean contains(Runnable task, long now) {
    if (used == 0) {
      return false;
    }
    if (now - lastAddedNanos > MEMORY_NANOS) {
      used = 0;
      return false;
    }
    return indexOf(task) >= 0;
  }

  @SuppressWarnings("NonAtomicVolatileUpdate")
  void add(Runnable task, long now) {
    lastAddedNanos = now;
    if (indexOf(task) < 0) {
      int free = Integer.numberOfTrailingZeros(~used);
      int slot = free < CAPACITY ? free : victim++ & (CAPACITY - 1);
      try {
        tasks.set(slot, new WeakReference<>(task));
        used |= 1 << slot;
      } catch (OutOfMemoryError ignored) {
        // As good as a lost write.
      }
    }
  }

  @SuppressWarnings("NonAtomicVolatileUpdate")
  void remove(Runnable task) {
    int slot = indexOf(task);
    if (slot >= 0) {
      used &= ~(1 << slot);
    }
  }

  private int indexOf(Runnable task) {
    for (int left = used; left != 0; left &= left - 1) {
      int slot = Integer.numberOfTrailingZeros(left);
      WeakReference<Runnable> known = tasks.get(slot);
      if (known != null && known.refersTo(task)) {
        return slot;
      }
    }
    return -1;
  }
}
