package io.lazyloop.internal.entrance;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.lazyloop.Entrance;
import io.lazyloop.LaneRejectedException;
import io.lazyloop.LaneRejectedException.Reason;
import io.lazyloop.Priority;
import io.lazyloop.Slot;
import io.lazyloop.internal.TaskFuture;
import io.lazyloop.internal.lane.Dispatcher;
import io.lazyloop.internal.lane.Job;
import io.lazyloop.internal.lane.Job.Kind;
import io.lazyloop.internal.lane.Job.State;
import io.lazyloop.internal.lane.LaneCore;
import io.lazyloop.internal.lane.LentSlots;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Submits work to a lane at one priority, and makes the caller wait for room if it asked to. It is
 * an {@link AbstractExecutorService} because only those may make a completion service's futures.
 */
public final class BandEntrance extends AbstractExecutorService implements Entrance {
  final LaneCore lane;
  private final Dispatcher dispatcher;
  private final Priority priority;

  public BandEntrance(LaneCore lane, Priority priority) {
    this.lane = lane;
    this.dispatcher = lane.dispatcher;
    this.priority = priority;
  }

  @Override
  public void execute(Runnable task) {
    LaneFuture<?> wrapped =
        TaskFuture.isOfCompletionService(task) ? CompletionServiceTask.takeLastMade() : null;
    if (wrapped == null) {
      offerOrThrow(newJob(task));
    } else {
      offerOrThrow(wrapped.job);
      var _ = wrapped.whenComplete((_, _) -> task.run());
    }
  }

  @Override
  public <T> RunnableFuture<T> newTaskFor(Callable<T> task) {
    return CompletionServiceTask.make(lane, priority, task);
  }

  @Override
  public <T> RunnableFuture<T> newTaskFor(Runnable task, T result) {
    return newTaskFor(Executors.callable(task, result));
  }

  @Override
  public boolean tryExecute(Runnable task) {
    return offer(newJob(task));
  }

  @Override
  public void post(Runnable task) throws InterruptedException {
    offerOrThrow(newJob(task), Long.MAX_VALUE);
  }

  @Override
  public boolean post(Runnable task, Duration maxWait) throws InterruptedException {
    return offer(newJob(task), NANOSECONDS.convert(maxWait));
  }

  @Override
  public <T> CompletableFuture<T> submit(Callable<T> task) {
    LaneFuture<T> future = newFuture(task);
    offerOrThrow(future.job);
    return future;
  }

  @Override
  public <T> CompletableFuture<T> submit(Runnable task, T result) {
    return submit(Executors.callable(task, result));
  }

  @Override
  public CompletableFuture<?> submit(Runnable task) {
    return submit(Executors.callable(task));
  }

  @Override
  public <T> CompletableFuture<T> submitWaiting(Callable<T> task, Duration maxWait)
      throws InterruptedException {
    LaneFuture<T> future = newFuture(task);
    offerOrThrow(future.job, NANOSECONDS.convert(maxWait));
    return future;
  }

  @Override
  public <T> List<Future<T>> invokeAll(Collection<? extends Callable<T>> tasks)
      throws InterruptedException {
    return invokeAll(tasks, Long.MAX_VALUE, NANOSECONDS);
  }

  @Override
  public <T> List<Future<T>> invokeAll(
      Collection<? extends Callable<T>> tasks, long timeout, TimeUnit unit)
      throws InterruptedException {
    return new BulkInvocation<T>(this, tasks, unit.toNanos(timeout)).all();
  }

  @Override
  public <T> T invokeAny(Collection<? extends Callable<T>> tasks)
      throws InterruptedException, ExecutionException {
    return new BulkInvocation<T>(this, tasks, Long.MAX_VALUE).any().get();
  }

  @Override
  public <T> T invokeAny(Collection<? extends Callable<T>> tasks, long timeout, TimeUnit unit)
      throws InterruptedException, ExecutionException, TimeoutException {
    return new BulkInvocation<T>(this, tasks, unit.toNanos(timeout)).any().get(0, unit);
  }

  @Override
  public Slot enter() throws InterruptedException {
    return InlineSlot.enter(lane, priority, Long.MAX_VALUE);
  }

  @Override
  public Slot enter(Duration maxWait) throws InterruptedException {
    return InlineSlot.enter(lane, priority, NANOSECONDS.convert(maxWait));
  }

  @Override
  public @Nullable Slot tryEnter() {
    return InlineSlot.tryEnter(lane, priority);
  }

  @Override
  public CompletableFuture<Slot> enterAsync() {
    return AsyncSlot.enter(lane, priority);
  }

  @Override
  public void shutdown() {
    lane.lifecycle.shutdown();
  }

  @Override
  public List<Runnable> shutdownNow() {
    return lane.lifecycle.shutdownNow();
  }

  @Override
  public boolean isShutdown() {
    return lane.lifecycle.isShutdown();
  }

  @Override
  public boolean isTerminated() {
    return lane.lifecycle.terminated.getCount() == 0;
  }

  @Override
  public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
    return lane.lifecycle.terminated.await(timeout, unit);
  }

  @Override
  public void close() {
    lane.lifecycle.close();
  }

  @Override
  public CompletableFuture<Void> whenRoom() {
    return dispatcher.read(() -> dispatcher.roomWatchers.watch(lane, priority));
  }

  <T> LaneFuture<T> newFuture(Callable<T> task) {
    return new LaneFuture<>(lane, priority, requireNonNull(task, "task"));
  }

  private Job newJob(Runnable task) {
    return Job.ofUserTask(lane, Kind.TASK, priority, requireNonNull(task, "task"));
  }

  private void offerOrThrow(Job job) {
    if (!offer(job)) {
      throw lane.full(job);
    }
  }

  private void offerOrThrow(Job job, long timeoutNanos) throws InterruptedException {
    if (!offer(job, timeoutNanos)) {
      throw lane.full(job);
    }
  }

  private boolean offer(Job job) {
    dispatcher.lock();
    try {
      if (!lane.offerOrRefuse(job)) {
        return false;
      }
    } finally {
      dispatcher.unlock();
    }
    withdrawWhenFutureIsDone(job);
    return true;
  }

  private void withdrawWhenFutureIsDone(Job job) {
    if (job.future != null) {
      job.future.whenDone(() -> lane.cancel(job, false));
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
      withdrawWhenFutureIsDone(job);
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
