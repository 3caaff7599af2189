package io.lazyloop.internal;

import static java.lang.invoke.MethodType.methodType;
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
  private final Runnable ring = this::ring;
  private final boolean weak;

  // All written under this object's monitor.
  private volatile @Nullable Future<?> pending;
  private long dueNanos;
  private boolean stopped;

  /** Each round gets a virtual thread, so it may block. It returns the time until the next. */
  public Alarm(LongSupplier round) {
    this(Alarm::startThread, round);
  }

  /** With a runner that runs it in place, a round holds up all other alarms while it lasts. */
  public Alarm(Executor runner, LongSupplier round) {
    this(runner, round, false);
  }

  private Alarm(Executor runner, LongSupplier round, boolean weak) {
    this.runner = runner;
    this.round = round;
    this.weak = weak;
  }

  /**
   * Makes an alarm for work that has no end, such as keeping metrics up to date. After its first
   * round it keeps neither its owner alive nor the library loaded. A round that throws is the last.
   */
  public static Alarm weak(LongSupplier round) {
    return new Alarm(Alarm::startThread, round, true);
  }

  private static void startThread(Runnable round) {
    Threads.start("alarm", round);
  }

  /** Sets the alarm unless it is set. It suits work of which a later piece is never due sooner. */
  public void ensureSet(long nanos) {
    if (pending == null) {
      ringWithin(nanos, ring);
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

  private synchronized void ringWithin(long nanos, Runnable bell) {
    long now = System.nanoTime();
    if (!stopped && nanos != NEVER && (pending == null || nanos < dueNanos - now)) {
      unset();
      dueNanos = now + nanos;
      try {
        pending = TIMER.schedule(bell, nanos, NANOSECONDS);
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
      ringWithin(RETRY_NANOS, ring);
    }
  }

  private void doRound() {
    long next = weak ? NEVER : RETRY_NANOS;
    try {
      next = round.getAsLong();
    } catch (RuntimeException | Error failure) {
      Uncaught.report(failure);
    }
    // Making a weak call takes milliseconds, which only a round's own thread can spare.
    ringWithin(
        next, weak ? WeakCalls.to(ring, Runnable.class, "run", methodType(void.class)) : ring);
  }
}
