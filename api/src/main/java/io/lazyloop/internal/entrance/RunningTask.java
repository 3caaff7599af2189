package io.lazyloop.internal.entrance;

import io.lazyloop.Lane;
import io.lazyloop.Priority;
import io.lazyloop.internal.lane.Dispatcher;
import io.lazyloop.internal.lane.Job;
import io.lazyloop.internal.lane.Job.Outcome;
import io.lazyloop.internal.lane.LaneCore;
import io.lazyloop.internal.lane.LentSlots;
import org.jspecify.annotations.Nullable;

/** Lets the library's own tasks lend their slots while they wait, and end before they return. */
public final class RunningTask {
  private final Job job;
  private final Dispatcher dispatcher;

  private RunningTask(Job job) {
    this.job = job;
    dispatcher = job.lane.dispatcher;
  }

  /** Returns the task or callback of this lane that the caller is running, if there is one. */
  public static @Nullable RunningTask ofCaller(Lane in) {
    LaneCore lane = ((BandEntrance) in.band(Priority.HIGH)).lane;
    lane.dispatcher.lock();
    try {
      Job job = lane.dispatcher.jobStacks.find(running -> running.lane == lane);
      return job == null ? null : new RunningTask(job);
    } finally {
      lane.dispatcher.unlock();
    }
  }

  /**
   * Gives up the group's slot, and the lane's too if asked. Any thread may call this. Returns
   * whether a slot came free.
   */
  public boolean lend(boolean laneSlotToo) {
    dispatcher.lock();
    try {
      if (job.reclaiming || !(job.hasGroupSlot || (laneSlotToo && job.hasLaneSlot))) {
        return false;
      }
      dispatcher.releaseSlot(job);
      if (laneSlotToo) {
        job.lane.releaseLaneSlot(job);
      }
      job.lane.dispatch();
      return true;
    } finally {
      dispatcher.unlock();
    }
  }

  public boolean hasLaneSlot() {
    return dispatcher.read(() -> job.hasLaneSlot);
  }

  /** Waits to get back what was lent. Only the task's own thread can; others return at once. */
  public void reclaim() {
    dispatcher.lock();
    try {
      if (job.state == Job.State.RUNNING && Thread.currentThread().equals(job.thread)) {
        new LentSlots(dispatcher, job.hasLaneSlot ? null : job).reclaim();
      }
    } finally {
      dispatcher.unlock();
    }
  }

  /** Counts the task and frees its slots. The lane still waits for its thread to return. */
  public void end(boolean failed) {
    job.lane.endBeforeReturning(job, failed ? Outcome.FAILED : Outcome.COMPLETED);
  }
}
