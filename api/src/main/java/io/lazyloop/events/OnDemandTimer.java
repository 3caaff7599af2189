package io.lazyloop.events;

import io.lazyloop.internal.Uncaught;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Repeats a round of work on a thread that exists only while there is work.
 *
 * <p>Whoever adds work does so first, and then looks whether the thread is running. The thread says
 * that it is leaving first, and then looks for work. So at least one of them sees the other.
 */
abstract class OnDemandTimer {
  private final String name;
  private final long firstPauseNanos;

  // Both written under this object's monitor.
  private volatile boolean running;
  private @Nullable Thread thread;

  OnDemandTimer(String name, long firstPauseNanos) {
    this.name = name;
    this.firstPauseNanos = firstPauseNanos;
  }

  abstract boolean hasWork();

  /** Does one round, and returns the pause before the next. */
  abstract long round(long lastPauseNanos);

  /** Called after adding work. If the thread fails to start, this throws, and can be repeated. */
  final void ensureRunning() {
    if (!running) {
      synchronized (this) {
        if (!running) {
          thread = start();
          running = true;
        }
      }
    }
  }

  /** Cuts the pause short, so that a thread with no more work ends. */
  final synchronized void wake() {
    LockSupport.unpark(thread);
  }

  Thread start() {
    return Thread.ofVirtual().name(name).inheritInheritableThreadLocals(false).start(this::repeat);
  }

  private void repeat() {
    long pause = firstPauseNanos;
    do {
      LockSupport.parkNanos(this, pause);
      try {
        pause = round(pause);
      } catch (RuntimeException | Error failure) {
        Uncaught.report(failure);
      }
    } while (goesOn());
  }

  final synchronized boolean goesOn() {
    running = false;
    if (hasWork()) {
      running = true;
    }
    return running;
  }
}
