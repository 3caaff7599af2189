package io.lazyloop;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.lazyloop.internal.Checks;
import io.lazyloop.internal.lane.BulkInvocation;
import io.lazyloop.internal.lane.Gate;
import io.lazyloop.internal.lane.Job;
import io.lazyloop.internal.lane.LaneCore;
import io.lazyloop.internal.lane.ServiceTask;
import io.lazyloop.internal.link.Registry;
import java.time.Duration;
import java.util.Collection;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * A named entrance for new work: a limit on how much runs at once, with a bounded delay queue in
 * front. Queued work starts by itself as slots come free, before newer work of its band.
 *
 * {@snippet :
 * try (Lane lane = Lane.builder("orders").limit(4).queueCapacity(32).build()) {
 *   lane.execute(() -> System.out.println("one of at most four"));
 * }
 * }
 *
 * <p>Tasks run on virtual threads and may block. Under the agent, tasks that do not block share a
 * thread. Each still starts with no thread-locals and no pending interrupt, but a task must not
 * keep {@link Thread#currentThread()} to join or interrupt it later.
 */
public final class Lane extends AbstractExecutorService implements Entrance {
  static {
    Gate.setAccess(lane -> lane.gate);
  }

  final LaneCore core;
  private final Gate gate;

  /** A band is a view of the lane that has another gate. */
  private final Map<Priority, Lane> bands;

  Lane(LaneCore core) {
    this.core = core;
    gate = new Gate(core, Priority.HIGH);
    bands = new EnumMap<>(Priority.class);
    for (Priority band : Priority.values()) {
      bands.put(band, band == Priority.HIGH ? this : new Lane(core, band, bands));
    }
    Registry.LANES.add(core.listing);
  }

  private Lane(LaneCore core, Priority band, Map<Priority, Lane> bands) {
    this.core = core;
    this.bands = bands;
    gate = new Gate(core, band);
  }

  /**
   * Begins a lane.
   *
   * @param name what its threads, errors and metrics are called
   * @return a builder with the default settings
   */
  public static LaneBuilder builder(String name) {
    return new LaneBuilder(name);
  }

  /** {@return the lane's name} */
  public String name() {
    return core.name();
  }

  /**
   * Gives the way in for work of one priority. The lane's own methods use {@link Priority#HIGH}.
   *
   * @param priority the band
   * @return its entrance
   */
  public Entrance band(Priority priority) {
    return requireNonNull(bands.get(priority), "priority");
  }

  /**
   * Runs the continuation of work that was already let in. It needs no slot and no place, has no
   * deadline, and is accepted from any thread while the lane drains. Nothing bounds it, so it is
   * not for new work.
   *
   * @param task the work
   * @throws LaneRejectedException after termination or {@link #shutdownNow()}
   */
  public void followUp(Runnable task) {
    gate.followUp(task);
  }

  /** {@return the settings and counts, all taken at one instant} */
  public LaneStats stats() {
    return core.stats();
  }

  /**
   * Changes the limit. Work that already has a slot keeps it.
   *
   * @param slots at least 1
   */
  public void setLimit(int slots) {
    core.setLimit(Checks.atLeast(1, slots, "limit"));
  }

  /**
   * Makes the lane refuse by its {@linkplain LaneBuilder#targetDelay target delay} at once, where
   * it would first wait out a burst. It is for a caller that knows of an overload by other means.
   * Refusing stops by itself, as it always does.
   *
   * @throws IllegalStateException if the lane has no target delay
   */
  public void reportOverload() {
    core.reportOverload();
  }

  /**
   * Changes the size of the delay queue. Work that is already queued stays.
   *
   * @param places 0 or more
   */
  public void setQueueCapacity(int places) {
    core.setQueueCapacity(Checks.atLeast(0, places, "queueCapacity"));
  }

  /**
   * Changes the bands' shares of the delay queue. Work that is already queued stays.
   *
   * @param quotas the new shares
   */
  public void setQuotas(Quotas quotas) {
    core.setQuotas(requireNonNull(quotas, "quotas"));
  }

  @Override
  public void execute(Runnable task) {
    if (!ServiceTask.executeUnwrapped(gate, task)) {
      gate.execute(gate.newJob(task));
    }
  }

  @Override
  public boolean tryExecute(Runnable task) {
    return gate.offer(gate.newJob(task), 0);
  }

  @Override
  public void post(Runnable task) throws InterruptedException {
    gate.post(gate.newJob(task), Long.MAX_VALUE);
  }

  @Override
  public boolean post(Runnable task, Duration maxWait) throws InterruptedException {
    return gate.post(gate.newJob(task), NANOSECONDS.convert(maxWait));
  }

  @Override
  public <T> CompletableFuture<T> submit(Callable<T> task) {
    var future = gate.newFuture(task);
    gate.execute(gate.jobOf(future));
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
    var future = gate.newFuture(task);
    Job job = gate.jobOf(future);
    if (!gate.post(job, NANOSECONDS.convert(maxWait))) {
      throw job.rejection();
    }
    return future;
  }

  @Override
  public Slot enter() throws InterruptedException {
    return gate.enter(Job.Kind.INLINE, Long.MAX_VALUE);
  }

  @Override
  public Slot enter(Duration maxWait) throws InterruptedException {
    return gate.enter(Job.Kind.INLINE, NANOSECONDS.convert(maxWait));
  }

  @Override
  public @Nullable Slot tryEnter() {
    return gate.tryEnter();
  }

  @Override
  public CompletableFuture<Slot> enterAsync() {
    return gate.enterAsync();
  }

  @Override
  protected <T> RunnableFuture<T> newTaskFor(Callable<T> task) {
    return new ServiceTask<>(gate, task);
  }

  @Override
  protected <T> RunnableFuture<T> newTaskFor(Runnable task, T result) {
    return newTaskFor(Executors.callable(task, result));
  }

  @Override
  public CompletableFuture<Void> whenRoom() {
    return gate.whenRoom();
  }

  /** Waits for room as needed, so there may be more tasks than the lane holds. */
  @Override
  public <T> List<Future<T>> invokeAll(Collection<? extends Callable<T>> tasks)
      throws InterruptedException {
    return new BulkInvocation<T>(gate, tasks, Long.MAX_VALUE).all();
  }

  /** Waits for room as needed, so there may be more tasks than the lane holds. */
  @Override
  public <T> List<Future<T>> invokeAll(
      Collection<? extends Callable<T>> tasks, long timeout, TimeUnit unit)
      throws InterruptedException {
    return new BulkInvocation<T>(gate, tasks, unit.toNanos(timeout)).all();
  }

  /** Waits for room as needed, so there may be more tasks than the lane holds. */
  @Override
  public <T> T invokeAny(Collection<? extends Callable<T>> tasks)
      throws InterruptedException, ExecutionException {
    return new BulkInvocation<T>(gate, tasks, Long.MAX_VALUE).any().get();
  }

  /** Waits for room as needed, so there may be more tasks than the lane holds. */
  @Override
  public <T> T invokeAny(Collection<? extends Callable<T>> tasks, long timeout, TimeUnit unit)
      throws InterruptedException, ExecutionException, TimeoutException {
    return new BulkInvocation<T>(gate, tasks, unit.toNanos(timeout)).any().get(0, unit);
  }

  /**
   * Begins to drain. Callers from outside are refused, also those that are waiting for room. Queued
   * work still runs, and the lane's own tasks may still post to it.
   */
  @Override
  public void shutdown() {
    core.lifecycle.shutdown();
  }

  /**
   * Refuses all new work, drops what has not started and interrupts what has. A dropped task that
   * has a future, or is a {@link DroppableTask}, learns of it that way. One that {@linkplain
   * Entrance#execute cannot be dropped} starts with an interrupt pending.
   *
   * @return the other dropped tasks
   */
  @Override
  public List<Runnable> shutdownNow() {
    return core.lifecycle.shutdownNow();
  }

  @Override
  public boolean isShutdown() {
    return core.lifecycle.isClosed();
  }

  @Override
  public boolean isTerminated() {
    return core.lifecycle.isDrained();
  }

  @Override
  public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
    return core.lifecycle.await(unit.toNanos(timeout));
  }

  /**
   * Drains: returns when the queue is empty and all work, and the work that it posted here, has
   * ended. An interrupt turns this into {@link #shutdownNow()} followed by the same wait; the
   * dropped tasks are then reported as expired ones are.
   *
   * @throws IllegalStateException if called by the lane's own work, which would wait for itself
   */
  @Override
  public void close() {
    core.lifecycle.shutdownAndWait();
  }

  @Override
  public String toString() {
    return "Lane[" + name() + "]";
  }
}
