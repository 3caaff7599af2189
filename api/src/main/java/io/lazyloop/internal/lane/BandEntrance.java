package io.lazyloop.internal.lane;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.lazyloop.Entrance;
import io.lazyloop.LaneRejectedException;
import io.lazyloop.LaneRejectedException.Reason;
import io.lazyloop.Priority;
import io.lazyloop.Slot;
import io.lazyloop.internal.lane.Job.Kind;
import io.lazyloop.internal.lane.Job.State;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;

/** Submits work to a lane at one priority, and makes the caller wait for room if it asked to. */
public final class BandEntrance implements Entrance {
  private final LaneCore lane;
  private final Dispatcher dispatcher;
  private final Priority priority;

  public BandEntrance(LaneCore lane, Priority priority) {
    this.lane = lane;
    this.dispatcher = lane.dispatcher;
    this.priority = priority;
  }

  @Override
  public void execute(Runnable task) {
    requireAccepted(offer(newJob(task)));
  }

  @Override
  public boolean tryExecute(Runnable task) {
    return offer(newJob(task));
  }

  @Override
  public void post(Runnable task) throws InterruptedException {
    requireAccepted(offer(newJob(task), Long.MAX_VALUE));
  }

  @Override
  public boolean post(Runnable task, Duration maxWait) throws InterruptedException {
    return offer(newJob(task), NANOSECONDS.convert(maxWait));
  }

  @Override
  public <T> CompletableFuture<T> submit(Callable<T> task) {
    LaneFuture<T> future = newFuture(task);
    requireAccepted(offer(future.job));
    return future;
  }

  @Override
  public <T> CompletableFuture<T> submitWaiting(Callable<T> task, Duration maxWait)
      throws InterruptedException {
    LaneFuture<T> future = newFuture(task);
    requireAccepted(offer(future.job, NANOSECONDS.convert(maxWait)));
    return future;
  }

  @Override
  public Slot enter() throws InterruptedException {
    return InlineSlot.enter(lane, priority);
  }

  @Override
  public CompletableFuture<Void> whenRoom() {
    dispatcher.lock();
    try {
      return dispatcher.roomWatchers.watch(lane, priority);
    } finally {
      dispatcher.unlock();
    }
  }

  <T> LaneFuture<T> newFuture(Callable<T> task) {
    return new LaneFuture<>(lane, priority, requireNonNull(task, "task"));
  }

  private Job newJob(Runnable task) {
    return new Job(lane, Kind.TASK, priority, requireNonNull(task, "task"));
  }

  private void requireAccepted(boolean accepted) {
    if (!accepted) {
      throw new LaneRejectedException(lane.name(), Reason.FULL);
    }
  }

  private boolean offer(Job job) {
    dispatcher.lock();
    try {
      lane.lifecycle.checkTakesPosts();
      if (lane.offer(job)) {
        return true;
      }
      lane.counts.rejected++;
      return false;
    } finally {
      dispatcher.unlock();
    }
  }

  boolean offer(Job job, long timeoutNanos) throws InterruptedException {
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    if (timeoutNanos <= 0) {
      return offer(job);
    }
    dispatcher.lock();
    try {
      lane.lifecycle.checkTakesPosts();
      if (!lane.offer(job)) {
        awaitRoom(job, timeoutNanos);
      }
    } finally {
      dispatcher.unlock();
    }
    // Only a job that was never accepted has a refusal, and then nobody else writes to it.
    if (job.refusal == null) {
      return true;
    }
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    if (job.refusal == Reason.CLOSED) {
      throw new LaneRejectedException(lane.name(), Reason.CLOSED);
    }
    return false;
  }

  /** Waits for tasks of this lane, which may need the caller's slots in order to run. */
  void awaitLendingSlots(CompletableFuture<?> goal, long timeoutNanos) throws InterruptedException {
    Thread caller = Thread.currentThread();
    var _ = goal.whenComplete((_, _) -> LockSupport.unpark(caller));
    dispatcher.lock();
    try {
      LentSlots lent = LentSlots.ofSlotsNeededBy(lane);
      dispatcher.await(goal::isDone, timeoutNanos);
      lent.reclaim();
    } finally {
      dispatcher.unlock();
    }
    if (!goal.isDone() && Thread.interrupted()) {
      throw new InterruptedException();
    }
  }

  private void awaitRoom(Job job, long timeoutNanos) {
    job.postedFromInside = dispatcher.jobStacks.callerIsInside(lane);
    lane.addWaiting(job);
    LentSlots lent = LentSlots.ofSlotsNeededBy(lane);
    dispatcher.await(() -> job.state != State.WAITING, timeoutNanos);
    if (job.state == State.WAITING) {
      lane.refuse(job, Reason.FULL);
      lane.dispatch();
    }
    lent.reclaim();
  }
}
