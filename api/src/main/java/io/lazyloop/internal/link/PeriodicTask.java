package io.lazyloop.internal.link;

import static java.lang.invoke.MethodType.methodType;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.lazyloop.internal.Alarm;
import io.lazyloop.internal.Threads;
import java.util.function.BooleanSupplier;

/**
 * A job that keeps metrics up to date, run once a second until it returns false or the task is
 * collected. Unlike an {@link Alarm}, it does not keep the library loaded.
 */
public final class PeriodicTask {
  private final BooleanSupplier job;

  /** The timer holds this weakly. It is a class, because a first lambda slows start-up. */
  private final Runnable round =
      new Runnable() {
        @Override
        public void run() {
          Threads.start("metrics", PeriodicTask.this::runJob);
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

  private void runJob() {
    if (job.getAsBoolean()) {
      schedule(WeakCalls.to(round, Runnable.class, "run", methodType(void.class)));
    }
  }

  private static void schedule(Runnable task) {
    var _ = Alarm.TIMER.schedule(task, 1, SECONDS);
  }
}
