package io.lazyloop.internal.relief;

import io.lazyloop.internal.loop.GreenThread;
import io.lazyloop.internal.sync.Task;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * The threads that wait for a compute slot, or their wake-ups. Any thread adds and takes. They go
 * in order of arrival, with two exceptions that keep a batch from starting all at once (promises 2
 * and 3):
 *
 * <ul>
 *   <li>A thread that another has woken goes first, as on stock. It may have been handed a lock,
 *       behind which each thread that started meanwhile would wait with its memory.
 *   <li>A thread whose socket is always ready gives way only to threads that have started.
 * </ul>
 */
final class LongRunners {
  /** Not a record, whose {@code equals} is linked at its first use, when a loop may be held. */
  private static final class Waiter {
    final Task task;
    final long sinceNanos;
    final boolean underWay;

    Waiter(Task task, long sinceNanos, boolean underWay) {
      this.task = task;
      this.sinceNanos = sinceNanos;
      this.underWay = underWay;
    }
  }

  private final ConcurrentLinkedQueue<Waiter> woken = new ConcurrentLinkedQueue<>();
  private final ConcurrentLinkedQueue<Waiter> started = new ConcurrentLinkedQueue<>();
  private final ConcurrentLinkedQueue<Waiter> unstarted = new ConcurrentLinkedQueue<>();

  private final long patienceNanos;

  /** Counted after each addition and removal, so that a loop can ask with one read. */
  private final AtomicInteger size = new AtomicInteger();

  /** How many of them could use a pass. Counted in the same way. */
  private final AtomicInteger underWay = new AtomicInteger();

  // These bound the exceptions (promise 5). Any taker writes them, and a lost write moves one turn.
  private volatile long takenByArrivalNanos;
  private volatile boolean oldestIsDue;

  /** Woken threads go first for no longer than {@code patienceNanos} on end. */
  LongRunners(long patienceNanos, long now) {
    this.patienceNanos = patienceNanos;
    takenByArrivalNanos = now;
  }

  /** Returns false if there is no memory for it. */
  boolean offer(Task task, boolean wokenByThread, long now) {
    boolean isUnderWay = task.isUnderWay();
    try {
      (task instanceof GreenThread green && !green.hasRun()
              ? unstarted
              : wokenByThread ? woken : started)
          .add(new Waiter(task, now, isUnderWay));
    } catch (OutOfMemoryError full) {
      return false;
    }
    size.incrementAndGet();
    if (isUnderWay) {
      underWay.incrementAndGet();
    }
    return true;
  }

  /** Lets the next taker start a thread, even if it has only given way. */
  void allowOldest() {
    oldestIsDue = true;
  }

  @Nullable Task poll(boolean gaveWay, long now) {
    Waiter taken = now - takenByArrivalNanos < patienceNanos ? woken.poll() : null;
    if (taken == null) {
      takenByArrivalNanos = now;
      taken = pollByArrival(gaveWay && !oldestIsDue);
    }
    return taken == null ? null : removed(taken);
  }

  /** Takes the thread that has waited longest among those that are under way. */
  @Nullable Task pollUnderWay() {
    Waiter one = firstUnderWay(started);
    Waiter other = firstUnderWay(woken);
    if (one != null && (other == null || one.sinceNanos - other.sinceNanos <= 0)) {
      return started.remove(one) ? removed(one) : null;
    }
    return other != null && woken.remove(other) ? removed(other) : null;
  }

  private static @Nullable Waiter firstUnderWay(ConcurrentLinkedQueue<Waiter> queue) {
    for (Waiter waiter : queue) {
      if (waiter.underWay) {
        return waiter;
      }
    }
    return null;
  }

  private Task removed(Waiter taken) {
    size.decrementAndGet();
    if (taken.underWay) {
      underWay.decrementAndGet();
    }
    return taken.task;
  }

  private @Nullable Waiter pollByArrival(boolean startedFirst) {
    Waiter old = started.peek();
    Waiter fresh = unstarted.peek();
    if (old != null && (startedFirst || fresh == null || old.sinceNanos - fresh.sinceNanos <= 0)) {
      return started.poll();
    }
    oldestIsDue = false;
    return unstarted.poll();
  }

  boolean isEmpty() {
    return size.get() <= 0;
  }

  boolean hasStarted() {
    return !isEmpty() && !(started.isEmpty() && woken.isEmpty());
  }

  boolean hasUnderWay() {
    return underWay.get() > 0;
  }

  int size() {
    return Math.max(0, size.get());
  }
}
