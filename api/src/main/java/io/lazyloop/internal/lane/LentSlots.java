package io.lazyloop.internal.lane;

import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The slots that a thread gives up while it waits on a lane that needs them; were it to keep them,
 * enough such threads would wait for each other for ever. Used under the dispatcher's lock.
 *
 * <p>A thread holds at most one group slot, however many of the group's lanes it is inside.
 *
 * @param laneSlotOwner the job that lent its slot in the awaited lane, if the thread has one
 */
public record LentSlots(Dispatcher dispatcher, @Nullable Job laneSlotOwner) {
  /**
   * Releases the caller's slots in this lane and its group. The caller keeps its slots in other
   * lanes, which bound how many threads can wait here.
   */
  public static LentSlots ofSlotsNeededBy(LaneCore lane) {
    Dispatcher dispatcher = lane.dispatcher;
    Job groupSlotOwner = dispatcher.jobStacks.find(job -> job.hasGroupSlot);
    if (groupSlotOwner == null) {
      return new LentSlots(dispatcher, null);
    }
    dispatcher.releaseSlot(groupSlotOwner);
    Job laneSlotOwner = dispatcher.jobStacks.slotHolderIn(lane);
    if (laneSlotOwner != null) {
      lane.releaseLaneSlot(laneSlotOwner);
    }
    lane.dispatch();
    return new LentSlots(dispatcher, laneSlotOwner);
  }

  /** Waits, through any interrupt, to get the slots back, ahead of work that has not started. */
  public void reclaim() {
    if (laneSlotOwner != null) {
      laneSlotOwner.lane.addReturning(laneSlotOwner);
      awaitSlot(laneSlotOwner, () -> laneSlotOwner.hasLaneSlot);
    }
    // The slot goes to whichever job is innermost by now: slots may be closed in any order.
    Job innermost = dispatcher.jobStacks.find(job -> job.hasLaneSlot);
    if (innermost != null && !innermost.hasGroupSlot) {
      dispatcher.addReturning(innermost);
      awaitSlot(innermost, () -> innermost.hasGroupSlot);
    }
  }

  private void awaitSlot(Job job, BooleanSupplier granted) {
    job.reclaiming = true;
    dispatcher.awaitUninterruptibly(granted);
    job.reclaiming = false;
  }
}
