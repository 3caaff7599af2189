package io.lazyloop.agent.connections;

import io.lazyloop.agent.jdk.ThreadAccess;
import io.lazyloop.internal.jdk.Jdk;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Counts one listener's open connections, and lets its acceptor wait for a permit. The JDK's accept
 * lock admits one acceptor at a time, so a permit that it has seen free stays free until it takes
 * it.
 *
 * <p>No wake-up is lost: the acceptor (1) writes {@code waiter} and (2) looks at the count and the
 * flag; a closer (1) changes one of those and (2) reads {@code waiter}. One sees the other's first
 * step.
 */
final class ConnectionPermits {
  private final int limit;

  /** Raised by the acceptor, and lowered by whoever closes or collects a connection. */
  private final AtomicInteger open = new AtomicInteger();

  /** Written by the acceptor. */
  private volatile @Nullable Thread waiter;

  /** Written by whoever closes the listener. */
  private volatile boolean closed;

  ConnectionPermits(int limit) {
    this.limit = limit;
  }

  boolean isFull() {
    return open.get() >= limit;
  }

  boolean holdsBack() {
    return isFull() && !closed;
  }

  void take() {
    open.incrementAndGet();
  }

  void giveBack() {
    open.decrementAndGet();
    wake();
  }

  void close() {
    closed = true;
    wake();
  }

  private void wake() {
    Thread thread = waiter;
    if (thread != null && ThreadAccess.isVirtual(thread)) {
      Jdk.unparkFromIo(thread);
    } else {
      LockSupport.unpark(thread);
    }
  }

  /**
   * Parks until there may be a permit or the listener is closed. It can return early, as on an
   * interrupt, whose status it keeps. A platform thread waits although one is pending.
   *
   * @param nanos the longest wait, or 0 for no limit
   */
  void await(long nanos) {
    boolean isVirtual = ThreadAccess.isVirtual(Thread.currentThread());
    boolean interrupted = !isVirtual && Thread.interrupted();
    waiter = Thread.currentThread();
    if (isFull() && !closed) {
      if (isVirtual) {
        Jdk.parkForIo(nanos);
      } else if (nanos > 0) {
        LockSupport.parkNanos(this, nanos);
      } else {
        LockSupport.park(this);
      }
    }
    waiter = null;
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
