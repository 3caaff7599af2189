package io.lazyloop.internal.relief;

import io.lazyloop.internal.loop.GreenThread;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * The threads that wait for a compute slot, in order of arrival. Those that have not started stand
 * in a queue of their own, so that a thread which gives way need not start one (promise 2). Any
 * thread adds and takes.
 */
final class LongRunners {
  private record Waiter(GreenThread thread, long sinceNanos) {}

  private final ConcurrentLinkedQueue<Waiter> started = new ConcurrentLinkedQueue<>();
  private final ConcurrentLinkedQueue<Waiter> unstarted = new ConcurrentLinkedQueue<>();

  /** Counted after each addition and removal, so that a loop can ask with one read. */
  private final AtomicInteger size = new AtomicInteger();

  /** Returns false if there is no memory for it. */
  boolean offer(GreenThread thread, long now) {
    try {
      (thread.hasRun() ? started : unstarted).add(new Waiter(thread, now));
    } catch (OutOfMemoryError full) {
      return false;
    }
    size.incrementAndGet();
    return true;
  }

  /** The one that has waited longest; but with {@code startedFirst}, any that has started. */
  @Nullable GreenThread poll(boolean startedFirst) {
    Waiter old = started.peek();
    Waiter fresh = unstarted.peek();
    boolean takesStarted =
        old != null && (startedFirst || fresh == null || old.sinceNanos - fresh.sinceNanos <= 0);
    Waiter taken = (takesStarted ? started : unstarted).poll();
    if (taken == null) {
      return null;
    }
    size.decrementAndGet();
    return taken.thread;
  }

  boolean isEmpty() {
    return size.get() <= 0;
  }

  boolean hasStarted() {
    return !isEmpty() && !started.isEmpty();
  }

  int size() {
    return Math.max(0, size.get());
  }
}
