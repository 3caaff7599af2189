package io.lazyloop.internal.lane;

import io.lazyloop.DroppableTask;
import io.lazyloop.LaneRejectedException.Reason;
import io.lazyloop.Priority;
import io.lazyloop.internal.TaskFuture;
import org.jspecify.annotations.Nullable;

/**
 * One piece of work on its way through a lane. The dispatcher's lock guards every mutable field.
 *
 * <pre>
 * NEW     -> WAITING  no room, and the poster waits
 * NEW     -> DELAYED  no slot, but a place       (also from WAITING)
 * NEW     -> READY    a slot, or none is needed  (also from WAITING, DELAYED)
 * READY   -> RUNNING  a worker took it; a job that needs none skips READY
 * RUNNING -> ENDED    it returned or threw
 * WAITING -> ENDED    the poster gave up, or the lane closed
 * DELAYED -> ENDED    expired, cancelled or dropped (also from READY)
 * </pre>
 */
public final class Job {
  public enum Kind {
    /** Needs a slot and a worker. */
    TASK,
    /** Needs a slot, and brings its own thread. */
    INLINE,
    /** Needs a slot, and belongs to no thread. */
    ASYNC,
    /** Needs only a worker. */
    FOLLOW_UP,
    /** The lane's own call to user code, kept out from under the lock. Never counted or dropped. */
    CALLBACK
  }

  public enum State {
    NEW,
    WAITING,
    DELAYED,
    READY,
    RUNNING,
    ENDED
  }

  public enum Outcome {
    COMPLETED,
    FAILED,
    CANCELLED,
    EXPIRED
  }

  /** A task whose future the lane made itself. */
  public interface SubmittedTask extends DroppableTask {
    void fail(Throwable why);
  }

  public final LaneCore lane;
  final Kind kind;
  final Priority band;

  /** What the poster gave, and is told if the job is dropped. */
  final Runnable task;

  /** What a worker runs: the task, in the lane's decorator. */
  final Runnable body;

  public final @Nullable TaskFuture future;

  public State state = State.NEW;
  public boolean hasLaneSlot;
  public boolean hasGroupSlot;

  /** Whether its thread is waiting to get a lent slot back. Nobody may lend its slots meanwhile. */
  public boolean reclaiming;

  public boolean postedFromInside;
  long arrival;

  /** The end of the deadline, and once the job runs, of its time limit. */
  long expiresAtNanos;

  public boolean timedOut;

  /** Whether the job counts as failed even if it returns. */
  boolean markedFailed;

  /** Why the lane refused this job, for the thread that waits for it to get in. */
  public @Nullable Reason refusal;

  /** The highest band whose quota had no room for this job. That of HIGH is the whole queue. */
  Priority fullQuota = Priority.HIGH;

  /** The thread that waits for this job to get in, and later the one that runs it. */
  public @Nullable Thread thread;

  @Nullable Job previous;
  @Nullable Job next;

  public Job(LaneCore lane, Kind kind, Priority band, Runnable task) {
    this(lane, kind, band, task, task, null);
  }

  private Job(
      LaneCore lane,
      Kind kind,
      Priority band,
      Runnable task,
      Runnable body,
      @Nullable TaskFuture future) {
    this.lane = lane;
    this.kind = kind;
    this.band = band;
    this.task = task;
    this.body = body;
    this.future = future;
  }

  /** Makes the job for a user's task. This calls the decorator, so the lock must not be held. */
  public static Job ofUserTask(LaneCore lane, Kind kind, Priority band, Runnable task) {
    Runnable body =
        task instanceof DroppableTask droppable
            ? lane.decorator.decorate(task, failure -> lane.tellSkipped(droppable, failure))
            : lane.decorator.decorate(task);
    return new Job(lane, kind, band, task, body, TaskFuture.of(task));
  }

  boolean needsWorker() {
    return kind != Kind.INLINE && kind != Kind.ASYNC;
  }

  /** A task whose future is out of reach has to run, or its caller would wait for ever. */
  boolean isDroppable() {
    return future == null || future.isReachable();
  }

  /** Fails the task's future, if it has one. The lock must not be held. */
  void failFuture(Throwable why) {
    if (task instanceof SubmittedTask call) {
      call.fail(why);
    } else if (future != null) {
      future.fail(why);
    }
  }

  void interruptIfRunning() {
    if (state == State.RUNNING && kind != Kind.CALLBACK && thread != null) {
      thread.interrupt();
    }
  }
}
