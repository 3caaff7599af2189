package io.lazyloop;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * The ways into a lane, or into one of its {@linkplain Lane#band bands}. They differ in what
 * happens when it is full: {@link #execute}, {@link #submit(Callable)} and {@link #enter} throw,
 * {@link #tryExecute} and {@link #tryEnter} answer no, and {@link #post(Runnable)} waits. All of
 * them throw {@link LaneRejectedException} once the lane is closed to the caller.
 *
 * <p>A task that waits for room in its own lane gives up its slot meanwhile, as {@link
 * Object#wait()} gives up a monitor, so the lane cannot deadlock on itself. It gets a slot back,
 * ahead of all queued work, before the call returns or throws.
 */
public interface Entrance extends Executor {
  /**
   * Starts or queues a task. What it throws goes to the uncaught-exception handler. So does its
   * expiry, unless it is a {@link DroppableTask}, which is told, or has a future. That of a
   * completion service fails; any other is cancelled. A task of {@code supplyAsync} and its kin
   * hides its future, so it is never dropped and has no deadline: prefer {@link #submit}.
   *
   * @param task the work
   * @throws LaneRejectedException if the lane is full or closed
   */
  @Override
  void execute(Runnable task);

  /**
   * Like {@link #execute}, but a full lane is no error.
   *
   * @param task the work
   * @return false if the lane is full
   */
  boolean tryExecute(Runnable task);

  /**
   * Like {@link #execute}, but waits for room. Waiting callers get in ahead of later ones.
   *
   * @param task the work
   * @throws InterruptedException if interrupted first; the task was not accepted
   */
  void post(Runnable task) throws InterruptedException;

  /**
   * Like {@link #post(Runnable)}, with a timeout.
   *
   * @param task the work
   * @param maxWait how long to wait for room
   * @return false if there was no room in time
   * @throws InterruptedException if interrupted first; the task was not accepted
   */
  boolean post(Runnable task, Duration maxWait) throws InterruptedException;

  /**
   * Starts or queues a task that has a result. The slot is free by the time the future completes.
   * Cancelling the future frees the task's place, and {@code cancel(true)} interrupts it.
   * Completing it from outside, as {@code orTimeout} does, acts as {@code cancel(true)}.
   *
   * @param <T> the type of the result
   * @param task the work
   * @return its result, its failure, or a {@link LaneRejectedException} if it was dropped
   * @throws LaneRejectedException if the lane is full or closed
   */
  <T> CompletableFuture<T> submit(Callable<T> task);

  /**
   * Like {@link #submit(Callable)}, but waits for room.
   *
   * @param <T> the type of the result
   * @param task the work
   * @param maxWait how long to wait for room
   * @return its result, its failure, or a {@link LaneRejectedException} if it was dropped
   * @throws LaneRejectedException if there was no room in time, or the lane is closed
   * @throws InterruptedException if interrupted first; the task was not accepted
   */
  <T> CompletableFuture<T> submitWaiting(Callable<T> task, Duration maxWait)
      throws InterruptedException;

  /**
   * Passes through the lane on the caller's own thread, which waits in the delay queue as a task
   * would. A thread that already holds one of this lane's slots passes at once.
   *
   * @return the slot, to be closed by the same thread
   * @throws LaneRejectedException if the lane is full or closed, or the deadline passes
   * @throws InterruptedException if interrupted before it got a slot
   */
  Slot enter() throws InterruptedException;

  /**
   * Like {@link #enter()}, but leaves the delay queue after a time of the caller's own.
   *
   * @param maxWait how long to wait for a slot, if the lane's deadline is not sooner
   * @return the slot, to be closed by the same thread
   * @throws LaneRejectedException if the lane is full or closed, or as expired if the time passes
   * @throws InterruptedException if interrupted before it got a slot
   */
  Slot enter(Duration maxWait) throws InterruptedException;

  /**
   * Like {@link #enter()}, but never waits.
   *
   * @return the slot, to be closed by the same thread, or null if none is free
   */
  @Nullable Slot tryEnter();

  /**
   * Takes a slot for work that is not tied to a thread, such as an asynchronous call. It waits in
   * the delay queue as a task would, and each call needs a slot of its own. Cancelling the future,
   * or completing it as {@code orTimeout} does, gives up the wait.
   *
   * @return the slot, which any thread may close, or a {@link LaneRejectedException} if the wait
   *     was dropped. It is already complete if a slot was free.
   * @throws LaneRejectedException if the lane is full or closed
   */
  CompletableFuture<Slot> enterAsync();

  /**
   * Tells a producer that has paused when to try again. It reserves nothing.
   *
   * @return a future that completes once there is room, or the lane is shut down
   */
  CompletableFuture<Void> whenRoom();
}
