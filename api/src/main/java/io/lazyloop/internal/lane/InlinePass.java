package io.lazyloop.internal.lane;

import io.lazyloop.LaneRejectedException;
import io.lazyloop.LaneRejectedException.Reason;
import io.lazyloop.Priority;
import io.lazyloop.Slot;
import io.lazyloop.internal.lane.Job.Outcome;
import io.lazyloop.internal.lane.Job.State;

/** A caller's passage through a lane on its own thread. */
final class InlinePass implements Slot {
  private final Thread owner = Thread.currentThread();
  private final Job job;
  private final Holders.Frame frame;
  private final Loan loan;

  private InlinePass(Job job, Holders.Frame frame, Loan loan) {
    this.job = job;
    this.frame = frame;
    this.loan = loan;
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
      if (dispatcher.holders.slotHolderIn(lane) != null) {
        return () -> {};
      }
      Loan loan = Loan.ofSlotsNeededBy(lane);
      return new InlinePass(job, awaitSlot(job, loan), loan);
    } finally {
      dispatcher.unlock();
    }
  }

  private static Holders.Frame awaitSlot(Job job, Loan loan) throws InterruptedException {
    LaneCore lane = job.lane;
    Holders.Frame frame = lane.dispatcher.holders.push();
    try {
      lane.lifecycle.checkTakesPosts();
      if (!lane.offer(job)) {
        lane.counts.rejected++;
        throw new LaneRejectedException(lane.name(), Reason.FULL);
      }
      // Set before the wait, so that a forced shutdown finds a job that has yet to wake.
      frame.job = job;
      lane.dispatcher.await(() -> job.state != State.DELAYED, Long.MAX_VALUE);
      if (job.state == State.DELAYED) {
        lane.withdraw(job, Outcome.CANCELLED);
        lane.settle();
        Thread.interrupted();
        throw new InterruptedException();
      }
      if (job.refusal != null) {
        throw new LaneRejectedException(lane.name(), job.refusal);
      }
      return frame;
    } finally {
      if (job.state != State.RUNNING) {
        lane.dispatcher.holders.remove(frame);
        loan.reclaim();
      }
    }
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
        dispatcher.holders.remove(frame);
        job.lane.finish(job, Outcome.COMPLETED);
        loan.reclaim();
      }
    } finally {
      dispatcher.unlock();
    }
  }
}
