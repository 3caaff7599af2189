package io.lazyloop.events;

import java.util.Queue;
import java.util.concurrent.atomic.AtomicInteger;
import org.jctools.queues.atomic.unpadded.MpscLinkedAtomicUnpaddedQueue;
import org.jspecify.annotations.Nullable;

/**
 * A queue whose items are handled one at a time, in order. Exactly one thread is told to start the
 * first item: whoever raises the count from zero, or lowers it to more than zero. An item is in the
 * queue before it is counted, so that thread always finds one.
 */
final class Mailbox<T> {
  /**
   * The queue allows one consumer at a time, and {@link #count} passes that role from thread to
   * thread. It is unpadded because every session has one.
   */
  private final Queue<T> items = new MpscLinkedAtomicUnpaddedQueue<>();

  /** Producers raise it, and the consumer lowers it. */
  private final AtomicInteger count = new AtomicInteger();

  /** Returns true if the caller must start the {@link #first}, which may be another thread's. */
  boolean add(T item) {
    items.add(item);
    return count.getAndIncrement() == 0;
  }

  T first() {
    return items.element();
  }

  /**
   * Removes the first item, which has been handled, and returns the one that the caller must start,
   * if any.
   */
  @Nullable T next() {
    items.remove();
    return count.decrementAndGet() == 0 ? null : first();
  }
}
