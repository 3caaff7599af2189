package io.lazyloop.internal.entrance;

import io.lazyloop.LaneRejectedException;
import io.lazyloop.LaneRejectedException.Reason;
import io.lazyloop.Priority;
import io.lazyloop.Slot;
import io.lazyloop.internal.OpenSlots;
import io.lazyloop.internal.Uncaught;
import io.lazyloop.internal.lane.Dispatcher;
import io.lazyloop.internal.lane.Job;
import io.lazyloop.internal.lane.Job.Outcome;
import io.lazyloop.internal.lane.Job.State;
import io.lazyloop.internal.lane.JobStacks;
import io.lazyloop.internal.lane.LaneCore;
import io.lazyloop.internal.lane.LentSlots;
import org.jspecify.annotations.Nullable;

/** The slot that {@code enter} returns, with which the caller works on its own thread. */
final class InlineSlot implements Slot, OpenSlots.Entry {
  private final Thread owner = Thread.currentThread();
  private final Job job;
  private final JobStacks.Frame frame;
  private final LentSlots lent;

  private InlineSlot(Job job, JobStacks.Frame frame, LentSlots lent) {
    this.job = job;
    this.frame = frame;
    this.lent = lent;
  }

  static Slot enter(LaneCore lane, Priority band, long timeoutNanos) throws InterruptedException {
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    Dispatcher dispatcher = lane.dispatcher;
    Job job = newJob(lane, band);
    InlineSlot slot;
    dispatcher.lock();
    try {
      Job holder = dispatcher.jobStacks.slotHolderIn(lane);
      if (holder != null) {
        return new NestedSlot(holder);
      }
      slot = awaitSlot(job, timeoutNanos);
    } finally {
      dispatcher.unlock();
    }
    if (slot == null) {
      throw job.refusal == null
          ? lane.full(job)
          : new LaneRejectedException(lane.name(), job.refusal);
    }
    OpenSlots.add(slot);
    return slot;
  }

  static @Nullable Slot tryEnter(LaneCore lane, Priority band) {
    Dispatcher dispatcher = lane.dispatcher;
    Job job = newJob(lane, band);
    JobStacks.Frame frame;
    dispatcher.lock();
    try {
      Job holder = dispatcher.jobStacks.slotHolderIn(lane);
      if (holder != null) {
        return new NestedSlot(holder);
      }
      if (!lane.offerWithoutWaiting(job, dispatcher.jobStacks.find(outer -> outer.hasGroupSlot))) {
        return null;
      }
      frame = dispatcher.jobStacks.push();
      frame.job = job;
    } finally {
      dispatcher.unlock();
    }
    InlineSlot slot = new InlineSlot(job, frame, new LentSlots(dispatcher, null));
    OpenSlots.add(slot);
    return slot;
  }

  private static Job newJob(LaneCore lane, Priority band) {
    Job job = new Job(lane, Job.Kind.INLINE, band, () -> {});
    job.thread = Thread.currentThread();
    return job;
  }

  /** Returns null if the lane was full, or dropped the job and gave it a refusal. */
  private static @Nullable InlineSlot awaitSlot(Job job, long timeoutNanos)
      throws InterruptedException {
    LaneCore lane = job.lane;
    LentSlots lent = LentSlots.ofSlotsNeededBy(lane);
    JobStacks.Frame frame = lane.dispatcher.jobStacks.push();
    try {
      if (!lane.offerOrRefuse(job)) {
        return null;
      }
      // This is set before the wait, so that shutdownNow finds a job whose thread has yet to wake.
      frame.job = job;
      lane.dispatcher.await(() -> job.state != State.DELAYED, timeoutNanos);
      if (job.state == State.DELAYED) {
        boolean interrupted = Thread.interrupted();
        lane.withdraw(job, interrupted ? Outcome.CANCELLED : Outcome.EXPIRED);
        lane.dispatch();
        if (interrupted) {
          throw new InterruptedException();
        }
        job.refusal = Reason.EXPIRED;
      }
      return job.refusal == null ? new InlineSlot(job, frame, lent) : null;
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
      throw new WrongThreadException(
          "this slot must be closed by the thread that entered, "
              + owner
              + "; enterAsync gives one that any thread can close");
    }
    release(Outcome.COMPLETED);
  }

  @Override
  public void closeLeaked() {
    release(Outcome.FAILED);
    Uncaught.report(
        new IllegalStateException(
            "lane " + job.lane.name() + ": a task ended without closing its slot"));
  }

  private void release(Outcome outcome) {
    OpenSlots.remove(this);
    Dispatcher dispatcher = job.lane.dispatcher;
    dispatcher.lock();
    try {
      if (job.state == State.RUNNING) {
        dispatcher.jobStacks.remove(frame);
        job.lane.finish(job, outcome);
        lent.reclaim();
      }
    } finally {
      dispatcher.unlock();
    }
  }
}
