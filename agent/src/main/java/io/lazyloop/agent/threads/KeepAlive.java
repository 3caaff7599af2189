package io.lazyloop.agent.threads;

import io.lazyloop.internal.ThreadGroups;

/**
 * Keeps the JVM alive for green threads that are not daemons. The JVM counts only platform threads,
 * so one of those, the keeper, lives as long as they do. This object's monitor guards the fields.
 */
final class KeepAlive {
  /** An idle keeper waits this long, so that a series of short threads needs only one keeper. */
  private static final long LINGER_MILLIS = 10;

  private long holds;
  private boolean hasKeeper;

  /**
   * Keeps the JVM alive until {@link #release}, which must be called even if this throws. The
   * keeper starts under the monitor, or a second caller could rely on one that did not exist yet,
   * return from {@code main}, and let the JVM exit.
   */
  synchronized void hold() {
    holds++;
    if (!hasKeeper) {
      new KeeperThread().start();
      hasKeeper = true;
    }
  }

  synchronized void release() {
    if (--holds == 0) {
      notifyAll();
    }
  }

  private synchronized void awaitNoHolds() throws InterruptedException {
    while (holds > 0) {
      wait();
    }
  }

  private synchronized boolean tryRetire() {
    hasKeeper = holds > 0;
    return !hasKeeper;
  }

  private final class KeeperThread extends Thread {
    KeeperThread() {
      super(ThreadGroups.root(), null, "lazyloop-keeper", 0, false);
      setDaemon(false);
    }

    @Override
    public void run() {
      do {
        try {
          awaitNoHolds();
          Thread.sleep(LINGER_MILLIS);
        } catch (InterruptedException stray) {
          // Only the count decides when the keeper ends.
        }
      } while (!tryRetire());
    }
  }
}
