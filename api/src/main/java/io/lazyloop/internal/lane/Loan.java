package io.lazyloop.internal.lane;

import org.jspecify.annotations.Nullable;

/**
 * The slots that a thread gives up while it waits for work that needs them; were it to keep them,
 * enough such threads would wait for each other for ever. The dispatcher's lock guards the fields.
 *
 * <p>A thread holds at most one group slot, however many of the group's lanes it is inside.
 */
public final class Loan {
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
    Job owner = lane.dispatcher.slots.callersJob();
    if (owner != null) {
      loan.release(owner, lane.slots.callersJob());
      lane.dispatch();
    }
    return loan;
  }

  /** Takes the lock, and lends as {@link #ofCaller} does. */
  static Loan begin(LaneCore lane) {
    return lane.dispatcher.read(() -> ofCaller(lane));
  }

  /** Once a pass has ended, gets a group slot for whichever job is the innermost by now. */
  static void resumeOuterJob(Dispatcher group) {
    Job outer = JobStack.find(job -> job.lane.dispatcher == group && job.lane.slots.isHeldBy(job));
    if (outer != null && !group.slots.isHeldBy(outer)) {
      group.slots.reclaim(outer);
    }
  }

  /** Adds a job's group slot to the loan, and its lane's too if asked. */
  public void lend(Job job, boolean laneSlotToo) {
    job.lane.change(() -> release(job, laneSlotToo ? job : null));
  }

  /** Waits, through any interrupt, to get the slots back. */
  public void end() {
    dispatcher.underLock(this::reclaim);
  }

  private void release(Job inGroup, @Nullable Job inLane) {
    if (dispatcher.slots.release(inGroup)) {
      groupSlotOwner = inGroup;
    }
    if (inLane != null && inLane.lane.slots.release(inLane)) {
      laneSlotOwner = inLane;
    }
  }

  void reclaim() {
    if (laneSlotOwner != null) {
      laneSlotOwner.lane.slots.reclaim(laneSlotOwner);
    }
    if (groupSlotOwner != null) {
      dispatcher.slots.reclaim(groupSlotOwner);
    }
  }
}
