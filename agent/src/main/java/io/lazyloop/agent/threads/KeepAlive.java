package io.lazyloop.agent.threads;

import io.lazyloop.internal.ThreadGroups;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the JVM alive for green threads that are not daemons. The JVM counts only platform threads,
 * so one of those, the keeper, lives as long as they do. See {@link KeepAliveState} for the
 * handshake.
 */
final class KeepAlive {
  /** An idle keeper waits this long, so that a series of short threads needs only one keeper. */
  private static final long LINGER_MILLIS = 10;

  private final KeepAliveState state = new KeepAliveState();

  /** Written by a keeper once it is active, and before it first looks at the count. */
  private volatile @Nullable Thread activeKeeper;

  /** Keeps the JVM alive until {@link #release}, which must be called even if this throws. */
  void hold() {
    if (state.add()) {
      new KeeperThread().start();
    }
  }

  /** Takes no lock. */
  void release() {
    if (state.remove()) {
      LockSupport.unpark(activeKeeper);
    }
  }

  private final class KeeperThread extends Thread {
    KeeperThread() {
      super(ThreadGroups.root(), null, "lazyloop-keeper", 0, false);
      setDaemon(false);
    }

    @Override
    public void run() {
      if (!state.activate()) {
        return;
      }
      activeKeeper = this;
      do {
        while (state.any()) {
          Thread.interrupted(); // or else the park would spin
          LockSupport.park(this);
        }
        linger();
      } while (!state.retire());
    }

    private void linger() {
      try {
        Thread.sleep(LINGER_MILLIS);
      } catch (InterruptedException cutShort) {
        // Lingering only saves work.
      }
    }
  }
}
