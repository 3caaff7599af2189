package io.lazyloop.internal.entrance;

import io.lazyloop.LaneRejectedException;
import io.lazyloop.Priority;
import io.lazyloop.internal.StoppingFuture;
import io.lazyloop.internal.lane.Job;
import io.lazyloop.internal.lane.Job.Outcome;
import io.lazyloop.internal.lane.LaneCore;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** The result of a submitted task. */
class LaneFuture<T> extends StoppingFuture<T> {
  final Job job;

  LaneFuture(LaneCore lane, Priority band, Callable<T> callable) {
    job = new Job(lane, Job.Kind.TASK, band, new Call(lane.decorator.decorate(callable)));
  }

  @Override
  protected final void stopWork(boolean interruptIfRunning) {
    job.lane.cancel(job, interruptIfRunning);
  }

  private void end(Outcome outcome) {
    job.lane.endBeforeReturning(job, outcome);
    // Nobody writes to a job that has ended.
    if (job.timedOut && job.lane.timeLimit != null) {
      settleExceptionally(job.lane.timeLimit.exceeded());
    }
  }

  private final class Call implements Job.SubmittedTask {
    /** Cleared when the task runs or is dropped, so that the future does not retain it. */
    private @Nullable Callable<T> callable;

    Call(Callable<T> callable) {
      this.callable = callable;
    }

    @Override
    public void run() {
      Callable<T> task = callable;
      callable = null;
      if (task == null || isAbandoned()) {
        end(Outcome.CANCELLED);
        return;
      }
      T result;
      try {
        result = task.call();
      } catch (Throwable failure) {
        end(Outcome.FAILED);
        settleExceptionally(failure);
        return;
      }
      end(Outcome.COMPLETED);
      settle(result);
    }

    @Override
    public void dropped(LaneRejectedException why) {
      callable = null;
      fail(why);
    }

    @Override
    public void fail(Throwable why) {
      settleExceptionally(why);
    }
  }
}
