package io.lazyloop.internal;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Timed work, such as expiry. All alarms share one daemon thread, which ends when none is set.
 *
 * <p>Whoever adds work does so first, and then looks whether the alarm is set. A ringing alarm is
 * unset first, and then looks for work. So at least one of them sees the other, and rounds may
 * overlap.
 */
public final class Alarm {
  /** What a round returns if there is nothing more to wait for. */
  public static final long NEVER = Long.MAX_VALUE;

  /** The common pool would do, but using it fixes its settings before the application can. */
  public static final ScheduledThreadPoolExecutor TIMER =
      new ScheduledThreadPoolExecutor(1, Threads.daemons("lazyloop-timer"));

  private static final long RETRY_NANOS = 50_000_000;

  static {
    TIMER.setKeepAliveTime(2, SECONDS);
    TIMER.allowCoreThreadTimeOut(true);
    TIMER.setRemoveOnCancelPolicy(true);
  }

  private final Executor runner;
  private final LongSupplier round;

  // All written under this object's monitor.
  private volatile @Nullable Future<?> pending;
  private long dueNanos;
  private boolean stopped;

  /** Each round gets a virtual thread, so it may block. It returns the time until the next. */
  public Alarm(LongSupplier round) {
    this(action -> Threads.start("alarm", action), round);
  }

  /** With a runner that runs it in place, a round holds up all other alarms while it lasts. */
  public Alarm(Executor runner, LongSupplier round) {
    this.runner = runner;
    this.round = round;
  }

  /** Sets the alarm unless it is set. It suits work of which a later piece is never due sooner. */
  public void ensureSet(long nanos) {
    if (pending == null) {
      ringWithin(nanos);
    }
  }

  /** Unsets the alarm for good, so that the timer no longer keeps its owner reachable. */
  public synchronized void stop() {
    stopped = true;
    unset();
  }

  private synchronized void unset() {
    if (pending != null) {
      pending.cancel(false);
      pending = null;
    }
  }

  private synchronized void ringWithin(long nanos) {
    long now = System.nanoTime();
    if (!stopped && nanos != NEVER && (pending == null || nanos < dueNanos - now)) {
      unset();
      dueNanos = now + nanos;
      try {
        pending = TIMER.schedule(this::ring, nanos, NANOSECONDS);
      } catch (OutOfMemoryError noThread) {
        // Throwing would leave the caller's work half added. The next piece tries again.
      }
    }
  }

  private void ring() {
    unset();
    try {
      runner.execute(this::doRound);
    } catch (OutOfMemoryError noThread) {
      ringWithin(RETRY_NANOS);
    }
  }

  private void doRound() {
    long next = RETRY_NANOS;
    try {
      next = round.getAsLong();
    } catch (RuntimeException | Error failure) {
      Uncaught.report(failure);
    }
    ringWithin(next);
  }
}
