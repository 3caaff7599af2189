package io.lazyloop.internal;

import java.util.concurrent.locks.LockSupport;

/**
 * The wait of one thread for its turn or its result. Unlike a latch, it leaves an interrupt
 * pending, so the waiter can first find out under its lock whether it was served all the same.
 */
public final class Signal {
  private final Thread waiter = Thread.currentThread();

  /** Set by whoever ends the wait. */
  private volatile boolean given;

  public void give() {
    given = true;
    LockSupport.unpark(waiter);
  }

  /** Returns false on an interrupt or at the timeout, of which {@code Long.MAX_VALUE} is none. */
  public boolean await(long timeoutNanos) {
    long start = timeoutNanos == Long.MAX_VALUE ? 0 : System.nanoTime();
    for (long left = timeoutNanos; !given && left > 0 && !waiter.isInterrupted(); ) {
      if (timeoutNanos == Long.MAX_VALUE) {
        LockSupport.park(this);
      } else {
        LockSupport.parkNanos(this, left);
        left = timeoutNanos - (System.nanoTime() - start);
      }
    }
    return given;
  }

  public void awaitUninterruptibly() {
    boolean interrupted = false;
    while (!await(Long.MAX_VALUE)) {
      interrupted |= Thread.interrupted();
    }
    if (interrupted) {
      waiter.interrupt();
    }
  }
}
