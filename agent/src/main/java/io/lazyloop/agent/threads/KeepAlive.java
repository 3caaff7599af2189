package io.lazyloop.agent.threads;

import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Holds the JVM open for green threads that are not daemons: the JVM counts only platform threads.
 * See {@link KeepAliveState} for the handshake.
 */
final class KeepAlive {
  /** Spares a server that has one short thread at a time a new keeper for each. */
  private static final long LINGER_MILLIS = 10;

  private final KeepAliveState holds = new KeepAliveState();
  private final ThreadGroup group;

  /** Written by a keeper once it is on duty, and before it first looks at the holds. */
  private volatile @Nullable Thread onDuty;

  KeepAlive(ThreadGroup group) {
    this.group = group;
  }

  /** The JVM stays open until the matching {@link #release}, which is due even if this throws. */
  void hold() {
    if (holds.add()) {
      new KeeperThread().start();
    }
  }

  /** Takes no lock. */
  void release() {
    if (holds.remove()) {
      LockSupport.unpark(onDuty);
    }
  }

  private final class KeeperThread extends Thread {
    KeeperThread() {
      super(group, null, "lazyloop-keeper", 0, false);
      setDaemon(false);
    }

    @Override
    public void run() {
      if (!holds.takeDuty()) {
        return;
      }
      onDuty = this;
      do {
        while (holds.any()) {
          Thread.interrupted(); // or else the park would spin
          LockSupport.park(this);
        }
        linger();
      } while (!holds.leaveDuty());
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
