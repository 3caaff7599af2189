package io.lazyloop.internal.lane;

import io.lazyloop.LaneRejectedException;
import io.lazyloop.LaneRejectedException.Reason;
import io.lazyloop.LaneStats;
import io.lazyloop.internal.link.Registry;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Opens and closes a lane. Fields are written under the dispatcher's lock.
 *
 * <pre>
 * OPEN     -> DRAINING    shutdown: only the lane's own work, and follow-ups, still get in
 * OPEN     -> STOPPING    shutdownNow: nothing gets in (also from DRAINING)
 * DRAINING -> TERMINATED  the last job finished (also from STOPPING)
 * </pre>
 */
public final class Lifecycle {
  private enum Phase {
    OPEN,
    DRAINING,
    STOPPING,
    TERMINATED
  }

  public final CountDownLatch terminated = new CountDownLatch(1);

  /** The registry holds this weakly, so it lists the lane for as long as anything can use it. */
  public final Supplier<LaneStats> stats = this::snapshot;

  private final LaneCore lane;
  private volatile Phase phase = Phase.OPEN;
  private long unfinishedJobs;

  Lifecycle(LaneCore lane) {
    this.lane = lane;
  }

  public void open() {
    Registry.LANES.add(stats);
    lane.dispatcher.listing.laneOpened(lane.name());
  }

  public boolean isShutdown() {
    return phase != Phase.OPEN;
  }

  boolean isStopping() {
    return phase == Phase.STOPPING;
  }

  /** Throws unless the calling thread may post. The caller holds the lock. */
  public void checkTakesPosts() {
    if (phase != Phase.OPEN && !(phase == Phase.DRAINING && callerIsInside())) {
      throw closed();
    }
  }

  /** The caller holds the lock. */
  void checkTakesFollowUps() {
    if (phase != Phase.OPEN && phase != Phase.DRAINING) {
      throw closed();
    }
  }

  /** The caller holds the lock. */
  void jobBegan() {
    unfinishedJobs++;
  }

  /** The caller holds the lock. */
  void jobFinished() {
    if (--unfinishedJobs == 0 && phase != Phase.OPEN) {
      phase = Phase.TERMINATED;
      lane.stopTimers();
      Registry.LANES.remove(stats);
      lane.dispatcher.listing.laneTerminated();
      terminated.countDown();
    }
  }

  public void shutdown() {
    enterPhase(
        Phase.DRAINING,
        () -> {
          for (Job job : lane.pending.waitingJobs()) {
            if (!job.postedFromInside) {
              lane.refuse(job, Reason.CLOSED);
            }
          }
        });
  }

  public List<Runnable> shutdownNow() {
    List<Runnable> unnotified = new ArrayList<>();
    stop(
        job -> {
          if (LaneCore.hearsOfDrop(job)) {
            lane.drop(job, Reason.CLOSED);
          } else {
            unnotified.add(job.task);
            lane.withdraw(job, Job.Outcome.CANCELLED);
          }
        });
    return unnotified;
  }

  public void close() {
    if (lane.dispatcher.read(this::callerIsInside)) {
      throw new IllegalStateException(
          "lane " + lane.name() + ": its own work cannot wait for it to close; use shutdown()");
    }
    shutdown();
    boolean interrupted = false;
    while (terminated.getCount() > 0) {
      try {
        terminated.await();
      } catch (InterruptedException e) {
        interrupted = true;
        stop(job -> lane.drop(job, Reason.CLOSED));
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private void stop(Consumer<Job> drop) {
    enterPhase(
        Phase.STOPPING,
        () -> {
          lane.pending.waitingJobs().forEach(job -> lane.refuse(job, Reason.CLOSED));
          lane.droppableJobs().forEach(drop);
          for (Job job : lane.dispatcher.jobStacks.jobsOf(lane)) {
            job.interruptIfRunning();
          }
        });
  }

  private void enterPhase(Phase next, Runnable clearOut) {
    lane.dispatcher.lock();
    try {
      if (phase.compareTo(next) <= 0) {
        // This counts as a job, so that the lane cannot terminate before its callbacks are queued.
        jobBegan();
        phase = next;
        clearOut.run();
        lane.dispatch();
        jobFinished();
      }
    } finally {
      lane.dispatcher.unlock();
    }
  }

  private boolean callerIsInside() {
    return lane.dispatcher.jobStacks.callerIsInside(lane);
  }

  private LaneRejectedException closed() {
    lane.counts.rejected++;
    return new LaneRejectedException(lane.name(), Reason.CLOSED);
  }

  private LaneStats snapshot() {
    return lane.dispatcher.read(lane::stats);
  }
}
