package io.lazyloop.agent.diagnostics;

import io.lazyloop.internal.relief.Incidents;
import io.lazyloop.internal.relief.ReliefService;
import io.lazyloop.internal.sync.Parker;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The thread that looks at stalled carriers, and may do what the watchdog must not: lock, log and
 * take stack traces. It exists only while there is something to see.
 */
final class StallReporter implements Runnable {
  /** The least time between two looks, however many alerts come. */
  static final long TICK_NANOS = Incidents.REPORTED_NANOS;

  private static final long KEEP_ALIVE_NANOS = TimeUnit.SECONDS.toNanos(2);

  /** What the thread does. Looks never overlap, and each sees what the last one wrote. */
  interface Duty {
    /** Returns how soon to look again without an alert, or {@link Parker#FOREVER}. */
    long look();
  }

  private final OnDemandThread calls = new OnDemandThread();
  private final ThreadGroup group;
  private final Duty duty;
  private final Incidents incidents;

  /** Written by each thread before it reads the calls; a caller does the reverse. */
  private volatile @Nullable Thread thread;

  /** Written by the thread of the time. */
  private boolean hasFailed;

  /** Written by a caller that could start no thread. */
  private volatile long refusedNanos = System.nanoTime() - ReliefService.RETRY_NANOS;

  StallReporter(ThreadGroup group, Duty duty, Incidents incidents) {
    this.group = group;
    this.duty = duty;
    this.incidents = incidents;
    var _ = new Worker(); // This loads the class, which the watchdog must not have to do.
  }

  /** Has the thread look again, and starts it if need be. */
  @Override
  public void run() {
    if (System.nanoTime() - refusedNanos < ReliefService.RETRY_NANOS) {
      return;
    }
    if (!calls.add()) {
      LockSupport.unpark(thread);
      return;
    }
    try {
      new Worker().start();
    } catch (OutOfMemoryError noMemoryOrThread) {
      refusedNanos = System.nanoTime();
      calls.abandon();
    }
  }

  private final class Worker extends Thread {
    Worker() {
      super(group, null, "lazyloop-stall-reporter", 0, false);
      setDaemon(true);
    }

    @Override
    public void run() {
      thread = this;
      while (true) {
        long answered = calls.count();
        long pause = look();
        long start = System.nanoTime();
        rest();
        long limit = pause == Parker.FOREVER ? KEEP_ALIVE_NANOS : pause;
        for (long left;
            calls.count() == answered && (left = limit - (System.nanoTime() - start)) > 0; ) {
          Thread.interrupted(); // or it would never park again
          LockSupport.parkNanos(this, left);
        }
        if (pause == Parker.FOREVER && calls.tryLeave(answered)) {
          return;
        }
      }
    }

    private long look() {
      try {
        return duty.look();
      } catch (RuntimeException | Error failure) {
        reportOwn(failure);
        return Parker.FOREVER; // The next alert tries again.
      }
    }

    /**
     * The application's logger may be what failed, so the first failure goes to the handler of
     * uncaught exceptions.
     */
    private void reportOwn(Throwable failure) {
      if (incidents.count(failure) && !hasFailed) {
        hasFailed = true;
        try {
          getUncaughtExceptionHandler().uncaughtException(this, failure);
        } catch (RuntimeException | Error ignored) {
          // Nothing is left to tell. This thread must go on, or it would never be started again.
        }
      }
    }

    /** Unlike a park, a sleep is not ended by an alert. */
    private void rest() {
      try {
        TimeUnit.NANOSECONDS.sleep(TICK_NANOS);
      } catch (InterruptedException ignored) {
        // The next look only comes sooner.
      }
    }
  }
}
