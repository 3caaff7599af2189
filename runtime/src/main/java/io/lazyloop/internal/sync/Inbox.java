package io.lazyloop.internal.sync;

import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * The unbounded part of a {@link RunQueue}, to which any thread adds and from which any takes. A
 * few tasks fit in with no allocation: on a full heap, the thread to be woken may be the one that
 * would free it.
 */
final class Inbox {
  private static final int SPARE_SLOTS = 64;

  private final ConcurrentLinkedQueue<Runnable> tasks = new ConcurrentLinkedQueue<>();

  /** Any adder fills a slot, and any taker empties it. */
  private final AtomicReferenceArray<@Nullable Runnable> spare =
      new AtomicReferenceArray<>(SPARE_SLOTS);

  /** Counted after each change of a slot, and so before the adder tells anyone to look. */
  private final AtomicInteger inSpare = new AtomicInteger();

  Inbox() {
    // These calls need memory the first time that they run.
    spare.compareAndSet(0, null, null);
    var _ = takeSpare();
  }

  void add(Runnable task) {
    try {
      tasks.add(task);
    } catch (OutOfMemoryError full) {
      if (!addSpare(task)) {
        throw full;
      }
    }
  }

  /** Returns false if every slot is taken. */
  boolean addSpare(Runnable task) {
    for (int slot = 0; slot < SPARE_SLOTS; slot++) {
      if (spare.compareAndSet(slot, null, task)) {
        inSpare.incrementAndGet();
        return true;
      }
    }
    return false;
  }

  @Nullable Runnable poll() {
    Runnable task = inSpare.get() > 0 ? takeSpare() : null;
    return task != null ? task : tasks.poll();
  }

  private @Nullable Runnable takeSpare() {
    for (int slot = 0; slot < SPARE_SLOTS; slot++) {
      Runnable task = spare.getAndSet(slot, null);
      if (task != null) {
        inSpare.decrementAndGet();
        return task;
      }
    }
    return null;
  }

  boolean isEmpty() {
    return tasks.isEmpty() && inSpare.get() <= 0;
  }

  /** Takes time in proportion. */
  int size() {
    return tasks.size() + Math.max(0, inSpare.get());
  }
}
