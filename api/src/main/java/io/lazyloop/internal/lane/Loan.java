package io.lazyloop.internal.lane;

import io.lazyloop.internal.Signal;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * The slots that a thread gives up while it waits for work that needs them; were it to keep them,
 * enough such threads would wait for each other for ever. The dispatcher's lock guards the fields.
 *
 * <p>A thread holds at most one group slot, however many of the group's lanes it is inside.
 */
public final class Loan {
  /** A running job that wants a slot back, ahead of all work that has not started. */
  record Claim(Job job, Signal granted) {}

  private final Dispatcher dispatcher;
  private @Nullable Job laneSlotOwner;
  private @Nullable Job groupSlotOwner;

  /** Begins a loan, of nothing so far, in a lane's group. */
  public Loan(LaneCore lane) {
    dispatcher = lane.dispatcher;
  }

  /**
   * Lends the caller's slots in this lane and its group. The caller keeps its slots in other lanes,
   * which bound how many threads can wait here.
   */
  static Loan ofCaller(LaneCore lane) {
    Loan loan = new Loan(lane);
    Job owner = lane.dispatcher.callersJob(job -> job.hasGroupSlot);
    if (owner != null) {
      loan.release(owner, lane.callersSlot());
      lane.dispatch();
    }
    return loan;
  }

  /** Once a pass has ended, gets a group slot for whichever job is the innermost by now. */
  static void resumeOuterJob(LaneCore lane) {
    Job outer = lane.dispatcher.callersJob(job -> job.hasLaneSlot);
    if (outer != null && !outer.hasGroupSlot) {
      Loan loan = new Loan(lane);
      loan.groupSlotOwner = outer;
      loan.reclaim();
    }
  }

  /** Adds a job's group slot to the loan, and its lane's too if asked. */
  public void lend(Job job, boolean laneSlotToo) {
    try (var _ = dispatcher.lock()) {
      release(job, laneSlotToo ? job : null);
      job.lane.dispatch();
    }
  }

  /** Waits, through any interrupt, to get the slots back. */
  public void end() {
    dispatcher.underLock(this::reclaim);
  }

  private void release(Job inGroup, @Nullable Job inLane) {
    if (inGroup.hasGroupSlot) {
      groupSlotOwner = inGroup;
      dispatcher.releaseSlot(inGroup);
    }
    if (inLane != null && inLane.hasLaneSlot) {
      laneSlotOwner = inLane;
      inLane.lane.releaseSlot(inLane);
    }
  }

  void reclaim() {
    if (laneSlotOwner != null) {
      claim(laneSlotOwner, laneSlotOwner.lane.claims);
    }
    if (groupSlotOwner != null) {
      claim(groupSlotOwner, dispatcher.claims);
    }
  }

  private void claim(Job job, Queue<Claim> line) {
    Signal granted = new Signal();
    line.add(new Claim(job, granted));
    job.lane.dispatch();
    dispatcher.withoutLock(granted::awaitUninterruptibly);
  }
}
