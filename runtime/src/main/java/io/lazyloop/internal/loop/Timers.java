package io.lazyloop.internal.loop;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** A loop's timers: a heap for its holder, and an inbox through which others arm and cancel. */
final class Timers {
  /** A sleeping loop is woken to unlink this many timers that other loops have cancelled. */
  private static final int CANCELS_PER_WAKE_UP = 256;

  private final Sleep sleep;

  /** Holder. */
  private final TimerHeap heap = new TimerHeap();

  /** A stack that anyone pushes and the holder empties. Linked in place: a cancel must not fail. */
  private final AtomicReference<@Nullable Timer> inbox = new AtomicReference<>();

  /** Counted by cancellers. */
  private final AtomicInteger postedCancels = new AtomicInteger();

  /** Holder. What it has taken from the inbox and had no memory to link yet. */
  private @Nullable Timer undrained;

  Timers(Sleep sleep) {
    this.sleep = sleep;
  }

  /** Holder. */
  void link(Timer timer) {
    heap.add(timer);
  }

  /** Holder. */
  void unlink(Timer timer) {
    heap.remove(timer);
  }

  /** Any thread. Arms a new timer. */
  void postLink(Timer timer) {
    timer.move(Timer.LINKED, Timer.POSTED);
    post(timer);
    sleep.wake();
  }

  /** Any thread. Has a timer unlinked that was LINKED when the caller ended it. */
  void postUnlink(Timer timer) {
    post(timer);
    if (postedCancels.incrementAndGet() % CANCELS_PER_WAKE_UP == 0) {
      sleep.wake();
    }
  }

  private void post(Timer timer) {
    do {
      timer.nextPosted = inbox.get();
    } while (!inbox.compareAndSet(timer.nextPosted, timer));
  }

  /** Holder. */
  boolean hasPosts() {
    return inbox.get() != null || undrained != null;
  }

  /** Holder. */
  void drainInbox() {
    if (undrained == null && hasPosts()) {
      undrained = inbox.getAndSet(null);
    }
    for (Timer timer; (timer = undrained) != null; ) {
      try {
        heap.reserve();
      } catch (OutOfMemoryError full) {
        return; // the timers that fire meanwhile may free some
      }
      // Read first: once it is LINKED, a canceller may post it again.
      undrained = timer.nextPosted;
      timer.nextPosted = null;
      if (timer.move(Timer.POSTED, Timer.LINKED)) {
        heap.add(timer);
      } else {
        heap.remove(timer);
      }
    }
  }

  /** Holder. The next timer that is due and was not cancelled. */
  @Nullable Timer takeDue(long now) {
    while (nanosUntilDue(now) == 0) {
      Timer timer = heap.first();
      heap.remove(timer);
      if (timer.move(Timer.LINKED, Timer.DUE)) {
        return timer;
      }
    }
    return null;
  }

  /** Holder. */
  long nanosUntilDue(long now) {
    return heap.size() == 0 ? LoopIo.FOREVER : Math.max(0, heap.firstDeadline() - now);
  }

  /** Exact for the holder, an estimate for others. */
  int size() {
    return heap.size();
  }
}
