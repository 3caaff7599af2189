package io.lazyloop.internal.lane;

import io.lazyloop.LaneRejectedException;
import io.lazyloop.LaneRejectedException.Reason;
import io.lazyloop.Priority;
import io.lazyloop.Slot;
import io.lazyloop.internal.lane.Job.Outcome;
import io.lazyloop.internal.lane.Job.State;

/** The slot that {@code enter} returns, with which the caller works on its own thread. */
final class InlineSlot implements Slot {
  private final Thread owner = Thread.currentThread();
  private final Job job;
  private final JobStacks.Frame frame;
  private final LentSlots lent;

  private InlineSlot(Job job, JobStacks.Frame frame, LentSlots lent) {
    this.job = job;
    this.frame = frame;
    this.lent = lent;
  }

  static Slot enter(LaneCore lane, Priority band) throws InterruptedException {
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    Dispatcher dispatcher = lane.dispatcher;
    Job job = new Job(lane, Job.Kind.INLINE, band, () -> {});
    job.thread = Thread.currentThread();
    dispatcher.lock();
    try {
      Job holder = dispatcher.jobStacks.slotHolderIn(lane);
      if (holder != null) {
        return new NestedSlot(holder);
      }
      LentSlots lent = LentSlots.ofSlotsNeededBy(lane);
      return new InlineSlot(job, awaitSlot(job, lent), lent);
    } finally {
      dispatcher.unlock();
    }
  }

  private static JobStacks.Frame awaitSlot(Job job, LentSlots lent) throws InterruptedException {
    LaneCore lane = job.lane;
    JobStacks.Frame frame = lane.dispatcher.jobStacks.push();
    try {
      lane.lifecycle.checkTakesPosts();
      if (!lane.offer(job)) {
        lane.counts.rejected++;
        throw new LaneRejectedException(lane.name(), Reason.FULL);
      }
      // This is set before the wait, so that shutdownNow finds a job whose thread has yet to wake.
      frame.job = job;
      lane.dispatcher.await(() -> job.state != State.DELAYED, Long.MAX_VALUE);
      if (job.state == State.DELAYED) {
        lane.withdraw(job, Outcome.CANCELLED);
        lane.dispatch();
        Thread.interrupted();
        throw new InterruptedException();
      }
      if (job.refusal != null) {
        throw new LaneRejectedException(lane.name(), job.refusal);
      }
      return frame;
    } finally {
      if (job.state != State.RUNNING) {
        lane.dispatcher.jobStacks.remove(frame);
        lent.reclaim();
      }
    }
  }

  @Override
  public void fail() {
    job.lane.markFailed(job);
  }

  @Override
  public void close() {
    if (!owner.equals(Thread.currentThread())) {
      throw new WrongThreadException("a slot must be closed by the thread that entered: " + owner);
    }
    Dispatcher dispatcher = job.lane.dispatcher;
    dispatcher.lock();
    try {
      if (job.state == State.RUNNING) {
        dispatcher.jobStacks.remove(frame);
        job.lane.finish(job, Outcome.COMPLETED);
        lent.reclaim();
      }
    } finally {
      dispatcher.unlock();
    }
  }
}
