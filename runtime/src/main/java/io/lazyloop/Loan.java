package io.lazyloop;

import org.jspecify.annotations.Nullable;

/**
 * The slots that a thread gives up while it waits on a lane that needs them; were it to keep them,
 * enough such threads would wait for each other for ever. Used under the dispatcher's lock.
 *
 * <p>A thread holds at most one group slot, however many of the group's lanes it is inside.
 *
 * @param laneSlot the job that lent its slot in the awaited lane
 * @param groupSlot the job that lent its slot in the group
 */
record Loan(@Nullable Job laneSlot, @Nullable Job groupSlot) {
  /** Slots in other lanes are kept: they bound how many threads can wait here. */
  static Loan ofSlotsNeededBy(LaneCore lane) {
    Holders holders = lane.dispatcher.holders;
    Loan loan =
        new Loan(
            holders.find(job -> job.lane == lane && job.hasLaneSlot),
            holders.find(job -> job.hasGroupSlot));
    if (loan.groupSlot != null) {
      lane.dispatcher.releaseSlot(loan.groupSlot);
    }
    if (loan.laneSlot != null) {
      lane.releaseLaneSlot(loan.laneSlot);
    }
    lane.settle();
    return loan;
  }

  /** Waits, through any interrupt, to get the slots back, ahead of work that has not started. */
  void reclaim() {
    if (laneSlot != null) {
      laneSlot.lane.addReturning(laneSlot);
      laneSlot.lane.dispatcher.awaitUninterruptibly(() -> laneSlot.hasLaneSlot);
    }
    // An inline pass that was closed out of order has no further use for its slot.
    if (groupSlot != null && groupSlot.state == Job.State.RUNNING) {
      groupSlot.lane.dispatcher.addReturning(groupSlot);
      groupSlot.lane.dispatcher.awaitUninterruptibly(() -> groupSlot.hasGroupSlot);
    }
  }
}
