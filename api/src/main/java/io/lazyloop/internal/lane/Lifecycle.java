package io.lazyloop.internal.lane;

import io.lazyloop.LaneRejectedException;
import io.lazyloop.LaneRejectedException.Reason;
import io.lazyloop.internal.Drain;
import io.lazyloop.internal.ExecutedTask;
import io.lazyloop.internal.Task.Outcome;
import io.lazyloop.internal.lane.Job.State;
import io.lazyloop.internal.link.Registry;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Whom a lane is open to, and when it has terminated. All its unfinished jobs count as one piece of
 * the drain, so that a task costs no atomic operation. The dispatcher's lock guards the fields.
 *
 * <pre>
 * open     -> draining    shutdown: only the lane's own work, and follow-ups, still get in
 * open     -> stopping    shutdownNow: nothing gets in (also from draining)
 * draining -> terminated  the last job finished (also from stopping)
 * </pre>
 */
@SuppressWarnings("serial") // It is never serialised.
public final class Lifecycle extends Drain {
  private final LaneCore lane;
  private long unfinishedJobs;
  private boolean stopping;

  Lifecycle(LaneCore lane) {
    this.lane = lane;
    tryEnter();
  }

  public void shutdown() {
    shutDown(null);
  }

  /** Stops the lane, and returns the dropped tasks that have no other way to hear of it. */
  public List<Runnable> shutdownNow() {
    List<Runnable> unnotified = new ArrayList<>();
    shutDown(
        job -> {
          Runnable work = job.task instanceof ExecutedTask task ? task.ifUnnotified() : null;
          if (work != null && job.needsWorker()) {
            unnotified.add(work);
            lane.withdraw(job, Outcome.CANCELLED);
          } else {
            lane.drop(job, Reason.CLOSED);
          }
        });
    return unnotified;
  }

  /** Waits until the lane has drained. An interrupt stops it, and tells every dropped task. */
  public void shutdownAndWait() {
    if (lane.callerIsInside()) {
      throw new IllegalStateException(
          "lane " + lane.name() + ": its own work cannot wait for it to close; use shutdown()");
    }
    shutdown();
    if (!isDrained()) {
      Loan loan = Loan.begin(lane); // The queued work may need the caller's group slot.
      await(() -> shutDown(job -> lane.drop(job, Reason.CLOSED)));
      loan.end();
    }
  }

  /** Takes the lock, and shuts the lane down. To stop, it is given a way to drop a job. */
  private void shutDown(@Nullable Consumer<Job> drop) {
    try (var _ = lane.dispatcher.lock()) {
      // This counts as a job, so that the lane cannot terminate before its callbacks are queued.
      jobAdded();
      close();
      stopping |= drop != null;
      for (Job job : lane.pending.list(State.WAITING)) {
        if (stopping || !job.postedFromInside) {
          lane.refuse(job, Reason.CLOSED);
        }
      }
      if (drop != null) {
        List<Job> ready = lane.dispatcher.workers.ready.toList();
        Stream.concat(ready.stream(), lane.pending.list(State.DELAYED).stream())
            .filter(job -> job.lane == lane && job.kind != Job.Kind.CALLBACK)
            .filter(job -> job.task.isDroppable())
            .forEach(drop);
        lane.runningJobs().forEach(Job::interruptIfRunning);
      }
      lane.dispatch();
      jobFinished();
    }
  }

  boolean isStopping() {
    return stopping;
  }

  /** Throws unless the caller may bring new work, or a follow-up. */
  void checkOpen(boolean forFollowUp) {
    if (isClosed() && (stopping || (forFollowUp ? isDrained() : !lane.callerIsInside()))) {
      lane.counts.rejected++;
      throw new LaneRejectedException(lane.name(), Reason.CLOSED);
    }
  }

  void jobAdded() {
    unfinishedJobs++;
  }

  void jobFinished() {
    if (--unfinishedJobs == 0 && isClosed() && !isDrained()) {
      if (lane.timeLimit != null) {
        lane.timeLimit.alarm.stop();
      }
      lane.expiry.stop();
      Registry.LANES.remove(lane.listing);
      lane.dispatcher.laneTerminated();
      exit();
    }
  }
}
