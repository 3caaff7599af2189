package io.lazyloop.internal.lane;

import io.lazyloop.DroppableTask;
import io.lazyloop.LaneRejectedException;
import io.lazyloop.Priority;
import io.lazyloop.internal.lane.Job.Outcome;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The result of a submitted task. Unlike a plain CompletableFuture, cancelling it stops the work.
 */
final class LaneFuture<T> extends CompletableFuture<T> {
  final Job job;

  LaneFuture(LaneCore lane, Priority band, Callable<T> callable) {
    job = new Job(lane, Job.Kind.TASK, band, new Call(callable));
  }

  @Override
  public boolean cancel(boolean mayInterruptIfRunning) {
    // The inherited cancel is true every time, and a second interrupt would hit the task's
    // clean-up.
    if (isDone() || !completeExceptionally(new CancellationException())) {
      return isCancelled();
    }
    LaneCore lane = job.lane;
    lane.dispatcher.lock();
    try {
      if (job.state == Job.State.DELAYED || job.state == Job.State.READY) {
        lane.withdraw(job, Outcome.CANCELLED);
        lane.dispatch();
      } else if (mayInterruptIfRunning) {
        job.interruptIfRunning();
      }
    } finally {
      lane.dispatcher.unlock();
    }
    return true;
  }

  /**
   * Frees the slot before the future completes, so that a caller who sees the result finds room,
   * and dependent stages hold no slot.
   */
  private void end(Outcome outcome) {
    job.lane.dispatcher.lock();
    try {
      job.lane.end(job, outcome);
    } finally {
      job.lane.dispatcher.unlock();
    }
    Thread.interrupted(); // An interrupt was for the task, not for dependent stages.
  }

  private final class Call implements DroppableTask {
    /** Cleared when the task runs or is dropped, so that the future does not retain it. */
    private @Nullable Callable<T> callable;

    Call(Callable<T> callable) {
      this.callable = callable;
    }

    @Override
    public void run() {
      Callable<T> task = callable;
      callable = null;
      if (task == null || isDone()) {
        end(Outcome.CANCELLED);
        return;
      }
      T result;
      try {
        result = task.call();
      } catch (Throwable failure) {
        end(Outcome.FAILED);
        completeExceptionally(failure);
        return;
      }
      end(Outcome.COMPLETED);
      complete(result);
    }

    @Override
    public void dropped(LaneRejectedException why) {
      callable = null;
      completeExceptionally(why);
    }
  }
}
