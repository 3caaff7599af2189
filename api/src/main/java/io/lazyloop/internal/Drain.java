package io.lazyloop.internal;

import java.util.concurrent.locks.AbstractQueuedSynchronizer;

/**
 * Counts unfinished work, so that closing can refuse more and wait for the rest. The state is the
 * count, with {@code CLOSED} in the sign bit, which stops it rising. Any thread writes it.
 */
@SuppressWarnings("serial") // It is never serialised.
public class Drain extends AbstractQueuedSynchronizer {
  private static final int CLOSED = Integer.MIN_VALUE;

  /** Counts one more piece of work, unless closed. */
  public final boolean tryEnter() {
    for (int now; (now = getState()) >= 0; ) {
      if (compareAndSetState(now, now + 1)) {
        return true;
      }
    }
    return false;
  }

  /** Ends a piece of work that was let in. Returns whether that drained it. */
  public final boolean exit() {
    return releaseShared(-1);
  }

  /** Refuses more work. Returns whether none is unfinished. */
  public final boolean close() {
    return releaseShared(CLOSED);
  }

  public final boolean isClosed() {
    return getState() < 0;
  }

  /** Whether it is closed and empty. */
  public final boolean isDrained() {
    return getState() == CLOSED;
  }

  /** Waits until closed and empty, and returns false if the time runs out. */
  public final boolean await(long nanos) throws InterruptedException {
    return tryAcquireSharedNanos(0, nanos);
  }

  /** Waits until closed and empty. An interrupt runs the action, and is set again on return. */
  public final void await(Runnable onInterrupt) {
    try {
      acquireSharedInterruptibly(0);
    } catch (InterruptedException e) {
      onInterrupt.run();
      acquireShared(0);
      Thread.currentThread().interrupt();
    }
  }

  @Override
  protected final int tryAcquireShared(int unused) {
    return isDrained() ? 1 : -1;
  }

  @Override
  protected final boolean tryReleaseShared(int change) {
    while (true) {
      int now = getState();
      int next = change == CLOSED ? now | CLOSED : now + change;
      if (compareAndSetState(now, next)) {
        return next == CLOSED;
      }
    }
  }
}
