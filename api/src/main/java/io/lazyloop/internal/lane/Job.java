package io.lazyloop.internal.lane;

import io.lazyloop.LaneRejectedException.Reason;
import io.lazyloop.Priority;
import org.jspecify.annotations.Nullable;

/**
 * One piece of work on its way through a lane. The dispatcher's lock guards every mutable field.
 *
 * <pre>
 * NEW     -> WAITING  no room, and the poster waits
 * NEW     -> DELAYED  no slot, but a place       (also from WAITING)
 * NEW     -> READY    a slot, or none is needed  (also from WAITING, DELAYED)
 * READY   -> RUNNING  a worker took it; an inline pass skips READY
 * RUNNING -> ENDED    it returned or threw
 * WAITING -> ENDED    the poster gave up, or the lane closed
 * DELAYED -> ENDED    expired, cancelled or dropped (also from READY)
 * </pre>
 */
final class Job {
  enum Kind {
    /** Needs a slot and a worker. */
    TASK,
    /** Needs a slot, and brings its own thread. */
    INLINE,
    /** Needs only a worker. */
    FOLLOW_UP,
    /** The lane's own call to user code, kept out from under the lock. Never counted or dropped. */
    CALLBACK
  }

  enum State {
    NEW,
    WAITING,
    DELAYED,
    READY,
    RUNNING,
    ENDED
  }

  enum Outcome {
    COMPLETED,
    FAILED,
    CANCELLED,
    EXPIRED
  }

  final LaneCore lane;
  final Kind kind;
  final Priority band;
  final Runnable task;

  State state = State.NEW;
  boolean hasLaneSlot;
  boolean hasGroupSlot;
  boolean postedFromInside;
  long arrival;
  long expiresAtNanos;

  /** Whether the job counts as failed even if it returns. */
  boolean markedFailed;

  /** Why the lane refused this job, for the thread that waits for it to get in. */
  @Nullable Reason refusal;

  /** The thread that waits for this job to get in, and later the one that runs it. */
  @Nullable Thread thread;

  @Nullable Job previous;
  @Nullable Job next;

  Job(LaneCore lane, Kind kind, Priority band, Runnable task) {
    this.lane = lane;
    this.kind = kind;
    this.band = band;
    this.task = task;
  }

  void interruptIfRunning() {
    if (state == State.RUNNING && kind != Kind.CALLBACK && thread != null) {
      thread.interrupt();
    }
  }
}
