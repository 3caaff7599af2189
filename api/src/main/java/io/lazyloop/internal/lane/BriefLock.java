package io.lazyloop.internal.lane;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/**
 * A lock for sections of tens of nanoseconds; not reentrant. It costs one atomic instruction where
 * a {@link ReentrantLock} costs two and a write barrier, because unlocking wakes nobody. A thread
 * that spins in vain, as when the holder was descheduled, polls instead; and only one polls, with
 * the rest queued behind it.
 */
final class BriefLock {
  private static final int FIRST_BACKOFF_SPINS = 8;
  private static final int MAX_BACKOFF_SPINS = 512;
  private static final long POLL_NANOS = 20_000;

  private final AtomicBoolean held = new AtomicBoolean();
  private final ReentrantLock poller = new ReentrantLock();

  void lock() {
    if (!held.compareAndSet(false, true) && !spinForLock()) {
      pollForLock();
    }
  }

  void unlock() {
    held.setRelease(false);
  }

  /** Backing off lets the holder take the lock again and again while its data is in its cache. */
  private boolean spinForLock() {
    for (int spins = FIRST_BACKOFF_SPINS; spins <= MAX_BACKOFF_SPINS; spins *= 2) {
      for (int spin = 0; spin < spins; spin++) {
        Thread.onSpinWait();
      }
      if (!held.get() && held.compareAndSet(false, true)) {
        return true;
      }
    }
    return false;
  }

  /** A pending interrupt would end each pause at once, so it is put aside meanwhile. */
  private void pollForLock() {
    boolean interrupted = false;
    poller.lock();
    try {
      while (!spinForLock()) {
        interrupted |= Thread.interrupted();
        LockSupport.parkNanos(this, POLL_NANOS);
      }
    } finally {
      poller.unlock();
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
