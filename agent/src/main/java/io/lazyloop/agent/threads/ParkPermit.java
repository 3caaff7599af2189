package io.lazyloop.agent.threads;

import io.lazyloop.agent.jdk.ThreadAccess;
import io.lazyloop.agent.jdk.ThreadInternals;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * A converted thread's permit for {@code LockSupport}. A virtual thread's own permit also serves
 * its sleeps and its I/O, which would use up an {@code unpark} or leave one that nobody gave.
 *
 * <pre>
 * the thread                          an unparker
 * 1. takes this permit, if it is set  1. sets this permit
 * 2. else parks, and goes back to 1   2. unparks the virtual thread
 * </pre>
 */
final class ParkPermit {
  /** Set by any thread, and cleared by the converted thread. */
  private final AtomicBoolean given = new AtomicBoolean();

  /** The caller then unparks the virtual thread. */
  void give() {
    given.set(true);
  }

  boolean take() {
    return given.get() && given.getAndSet(false);
  }

  /** The converted thread waits for the permit or an interrupt. */
  void await() {
    while (!take() && !ThreadAccess.isInterrupted(Thread.currentThread())) {
      ThreadInternals.park(0);
    }
  }

  void await(long nanos) {
    long start = System.nanoTime();
    long left = nanos;
    while (!take() && !ThreadAccess.isInterrupted(Thread.currentThread()) && left > 0) {
      ThreadInternals.park(left);
      left = nanos - (System.nanoTime() - start);
    }
  }
}
