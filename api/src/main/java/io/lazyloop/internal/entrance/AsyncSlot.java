package io.lazyloop.internal.entrance;

import io.lazyloop.DroppableTask;
import io.lazyloop.LaneRejectedException;
import io.lazyloop.Priority;
import io.lazyloop.Slot;
import io.lazyloop.internal.StoppingFuture;
import io.lazyloop.internal.lane.Job;
import io.lazyloop.internal.lane.Job.Outcome;
import io.lazyloop.internal.lane.Job.State;
import io.lazyloop.internal.lane.LaneCore;
import java.util.concurrent.CompletableFuture;

/** The slot that {@code enterAsync} gives. It belongs to no thread, so any may close it. */
final class AsyncSlot implements Slot {
  private final Grant grant = new Grant();
  private final Job job;

  private AsyncSlot(LaneCore lane, Priority band) {
    job = new Job(lane, Job.Kind.ASYNC, band, grant);
  }

  static CompletableFuture<Slot> enter(LaneCore lane, Priority band) {
    AsyncSlot slot = new AsyncSlot(lane, band);
    State state;
    lane.dispatcher.lock();
    try {
      var _ = lane.offerOrRefuse(slot.job);
      state = slot.job.state;
    } finally {
      lane.dispatcher.unlock();
    }
    if (state == State.NEW) {
      throw lane.full(slot.job);
    }
    return state == State.RUNNING ? CompletableFuture.completedFuture(slot) : slot.grant.future;
  }

  @Override
  public void fail() {
    job.lane.markFailed(job);
  }

  @Override
  public void close() {
    release(Outcome.COMPLETED);
  }

  private void release(Outcome outcome) {
    job.lane.dispatcher.lock();
    try {
      if (job.state == State.RUNNING) {
        job.lane.finish(job, outcome);
      }
    } finally {
      job.lane.dispatcher.unlock();
    }
  }

  /** Tells a caller that had to wait. The lane runs it as a callback once the job has its slot. */
  private final class Grant implements DroppableTask {
    final StoppingFuture<Slot> future =
        new StoppingFuture<>() {
          @Override
          protected void stopWork(boolean interruptIfRunning) {
            job.lane.cancel(job, false);
          }
        };

    @Override
    public void run() {
      if (!future.settle(AsyncSlot.this)) {
        release(Outcome.CANCELLED); // The caller gave up just now, and will never see the slot.
      }
    }

    @Override
    public void dropped(LaneRejectedException why) {
      future.settleExceptionally(why);
    }
  }
}
