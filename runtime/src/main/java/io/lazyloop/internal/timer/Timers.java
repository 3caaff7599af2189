package io.lazyloop.internal.timer;

import io.lazyloop.internal.jdk.NotInlined;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** A loop's timers: a heap for its holder, and an inbox through which others arm and cancel. */
public final class Timers {
  /** The loop that the timers belong to. */
  public interface Owner {
    /** Takes the loop for a moment, if the caller is the carrier that serves it. */
    boolean tryHold();

    void letGo();

    /** Ends the loop's sleep. */
    void wake();
  }

  /** Some 73 years: longer delays would overflow a comparison of deadlines. */
  public static final long MAX_DELAY_NANOS = Long.MAX_VALUE / 4;

  /** A sleeping loop is woken to unlink this many timers that other loops have cancelled. */
  private static final int CANCELS_PER_WAKE_UP = 256;

  private final Owner owner;

  /** Holder. */
  private final TimerHeap heap = new TimerHeap();

  /** A stack that anyone pushes and the holder empties. Linked in place: a cancel must not fail. */
  private final AtomicReference<@Nullable Timer> inbox = new AtomicReference<>();

  /** Counted by cancellers. */
  private final AtomicInteger postedCancels = new AtomicInteger();

  /** Holder. What it has taken from the inbox and had no memory to link yet. */
  private @Nullable Timer undrained;

  public Timers(Owner owner) {
    this.owner = owner;
  }

  /** Any thread. The callback never runs within this call. */
  @NotInlined
  public Future<?> arm(Runnable callback, long now, long delayNanos) {
    Timer timer = new Timer(this, callback, now + Math.min(delayNanos, MAX_DELAY_NANOS));
    if (owner.tryHold()) {
      try {
        heap.add(timer);
      } finally {
        owner.letGo();
      }
    } else {
      timer.move(Timer.LINKED, Timer.POSTED);
      post(timer);
      owner.wake();
    }
    return timer;
  }

  /** Any thread. Takes out a timer that was LINKED when the caller ended it. */
  @NotInlined
  void unlink(Timer timer) {
    if (owner.tryHold()) {
      heap.remove(timer);
      owner.letGo();
      return;
    }
    post(timer);
    if (postedCancels.incrementAndGet() % CANCELS_PER_WAKE_UP == 0) {
      owner.wake();
    }
  }

  private void post(Timer timer) {
    do {
      timer.nextPosted = inbox.get();
    } while (!inbox.compareAndSet(timer.nextPosted, timer));
  }

  /** Holder. */
  public boolean hasPosts() {
    return inbox.get() != null || undrained != null;
  }

  /** Holder. */
  public void drainInbox() {
    if (hasPosts()) {
      drain();
    }
  }

  @NotInlined
  private void drain() {
    if (undrained == null) {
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
  public @Nullable Runnable takeDue(long now) {
    while (nanosUntilDue(now) == 0) {
      Timer timer = heap.first();
      heap.remove(timer);
      if (timer.move(Timer.LINKED, Timer.DUE)) {
        return timer;
      }
    }
    return null;
  }

  /** Holder. Returns the greatest {@code long} if there is no timer. */
  public long nanosUntilDue(long now) {
    return heap.size() == 0 ? Long.MAX_VALUE : Math.max(0, heap.firstDeadline() - now);
  }

  /** Exact for the holder, an estimate for others. */
  public int size() {
    return heap.size();
  }
}
