package io.lazyloop.internal;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;

/** Counts unfinished work, so that closing can refuse more and wait for the rest. */
public final class Drain {
  private static final long CLOSED = Long.MIN_VALUE;

  /** The count, and {@code CLOSED} in the sign bit, which stops it rising. Any thread writes it. */
  private final AtomicLong state = new AtomicLong();

  private final CountDownLatch drained = new CountDownLatch(1);

  /** Counts one more piece of work, unless closed. */
  public boolean tryEnter() {
    return state.getAndUpdate(now -> now < 0 ? now : now + 1) >= 0;
  }

  /** Ends a piece of work that was let in. */
  public void exit() {
    if (state.decrementAndGet() == CLOSED) {
      drained.countDown();
    }
  }

  /** Refuses more work. */
  public void close() {
    if (state.updateAndGet(now -> now | CLOSED) == CLOSED) {
      drained.countDown();
    }
  }

  public boolean isClosed() {
    return state.get() < 0;
  }

  /** Whether it is closed and empty. */
  public boolean isDrained() {
    return state.get() == CLOSED;
  }

  /** Waits until closed and empty. An interrupt runs the action, and is set again on return. */
  public void await(Runnable onInterrupt) {
    try {
      drained.await();
    } catch (InterruptedException e) {
      onInterrupt.run();
      await(() -> {});
      Thread.currentThread().interrupt();
    }
  }
}
