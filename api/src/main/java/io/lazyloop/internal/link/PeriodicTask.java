package io.lazyloop.internal.link;

import static java.lang.invoke.MethodType.methodType;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.lazyloop.internal.Uncaught;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.function.BooleanSupplier;

/**
 * A job that keeps metrics up to date, run once a second until it returns false or the task is
 * collected. All tasks share one daemon thread, which ends when there are none.
 */
public final class PeriodicTask {
  /** The common pool would do, but using it fixes its settings before the application can. */
  private static final ScheduledThreadPoolExecutor TIMER =
      new ScheduledThreadPoolExecutor(
          1,
          Thread.ofPlatform()
              .name("lazyloop-metrics")
              .daemon()
              .inheritInheritableThreadLocals(false)
              .factory());

  static {
    TIMER.setKeepAliveTime(2, SECONDS);
    TIMER.allowCoreThreadTimeOut(true);
  }

  private final BooleanSupplier job;

  /** The timer holds this weakly. It is a class, because a first lambda slows start-up. */
  private final Runnable round =
      new Runnable() {
        @Override
        public void run() {
          if (runJob()) {
            schedule(WeakCalls.to(this, Runnable.class, "run", methodType(void.class)));
          }
        }
      };

  /** The job returns whether it is to run again. */
  public PeriodicTask(BooleanSupplier job) {
    this.job = job;
  }

  /** Has the job run in a second. The caller must keep this task for it to run after that. */
  public void start() {
    // Making a weak call takes milliseconds, so the first round is held strongly.
    schedule(round);
  }

  private boolean runJob() {
    try {
      return job.getAsBoolean();
    } catch (RuntimeException | Error failure) {
      Uncaught.report(failure);
      return false;
    }
  }

  private static void schedule(Runnable task) {
    var _ = TIMER.schedule(task, 1, SECONDS);
  }
}
