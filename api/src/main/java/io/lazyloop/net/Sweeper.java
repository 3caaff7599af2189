package io.lazyloop.net;

import java.util.Collection;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * The thread that does a server's timed work. It retires idle connections, starts the closers that
 * failed to start, and ends a grace period for which nobody waits. It starts with the server, and
 * asking it for something allocates nothing, because the heap may be full by then.
 */
final class Sweeper {
  /** A sweep visits every connection, so it waits for at least this fraction of the timeout. */
  private static final int SWEEPS_PER_IDLE_TIMEOUT = 16;

  private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

  private final Server server;
  private final Collection<ServedConnection> connections;
  private final Thread thread;

  /** Set by a connection whose closer did not start, and cleared by the thread. */
  private volatile boolean closersMissing;

  // Both written once, under this object's monitor, and the flag last.
  private volatile long graceStartNanos;
  private volatile boolean inGrace;

  /** Set when the server terminates. */
  private volatile boolean stopped;

  // Both written by the thread.
  private long lastSweepNanos = System.nanoTime();
  private long sweepPauseNanos;

  Sweeper(Server server, Collection<ServedConnection> connections) {
    this.server = server;
    this.connections = connections;
    sweepPauseNanos = server.settings.idleNanos();
    thread = server.settings.threads().unstarted("sweeper", this::work);
  }

  void start() {
    thread.start();
  }

  void stop() {
    stopped = true;
    LockSupport.unpark(thread);
  }

  void retryClosers() {
    closersMissing = true;
    LockSupport.unpark(thread);
  }

  /** Forces the server to shut down if it outlasts its grace period. */
  synchronized void startGrace() {
    if (!inGrace) {
      graceStartNanos = System.nanoTime();
      inGrace = true;
      LockSupport.unpark(thread);
    }
  }

  private void work() {
    while (!stopped) {
      long pause;
      try {
        pause = Math.min(sweepIfDue(), forceIfDue());
        startMissingClosers();
      } catch (RuntimeException | Error failure) {
        Log.warn("A server's sweeper failed and carries on", failure);
        closersMissing = true;
        pause = RETRY_NANOS;
      }
      // The work above may have parked, and so used up an unpark. Hence this last look.
      if (!stopped) {
        boolean asked = closersMissing || (inGrace && !server.isForced());
        LockSupport.parkNanos(this, asked ? Math.min(pause, RETRY_NANOS) : pause);
      }
    }
  }

  /** Returns the time until the next sweep. */
  private long sweepIfDue() {
    long now = System.nanoTime();
    if (now - lastSweepNanos >= sweepPauseNanos) {
      long timeout = server.settings.idleNanos();
      long pause = timeout;
      for (ServedConnection connection : connections) {
        pause = Math.min(pause, connection.retireIfIdleFor(timeout));
      }
      sweepPauseNanos = Math.max(pause, timeout / SWEEPS_PER_IDLE_TIMEOUT);
      lastSweepNanos = now;
    }
    return sweepPauseNanos - (now - lastSweepNanos);
  }

  /** Returns the time that is left of the grace period, if one is running. */
  private long forceIfDue() {
    if (inGrace && !server.isForced()) {
      long left = server.settings.graceNanos() - (System.nanoTime() - graceStartNanos);
      if (left > 0) {
        return left;
      }
      server.shutdownNow();
    }
    return Long.MAX_VALUE;
  }

  private void startMissingClosers() {
    if (closersMissing) {
      closersMissing = false;
      for (ServedConnection connection : connections) {
        if (!connection.startCloserIfMissing()) {
          closersMissing = true;
          return;
        }
      }
    }
  }
}
