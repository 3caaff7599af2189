package io.lazyloop.internal.lane;

import io.lazyloop.LaneRejectedException;
import io.lazyloop.LaneRejectedException.Reason;
import io.lazyloop.Priority;
import io.lazyloop.Slot;
import io.lazyloop.internal.ExecutedTask;
import io.lazyloop.internal.JobQueue;
import io.lazyloop.internal.Signal;
import io.lazyloop.internal.SubmittedTask;
import io.lazyloop.internal.Task;
import io.lazyloop.internal.Task.Outcome;
import org.jspecify.annotations.Nullable;

/**
 * One piece of work on its way through a lane, and the slot of a caller that entered. The
 * dispatcher's lock guards the mutable fields.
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
public final class Job extends JobQueue.Entry<Job> implements Slot, SubmittedTask.Place {
  public enum Kind {
    /** Needs a slot and a worker. */
    TASK,
    /** Needs a slot, and brings its own thread. */
    INLINE,
    /** Needs a slot, and belongs to no thread. */
    ASYNC,
    /** Needs a slot, for which its thread waits. No other call of that thread passes on it. */
    PERMIT,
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

  /** The task of a job that brings its own thread. */
  static final Task NO_TASK = new ExecutedTask(() -> {});

  final LaneCore lane;
  final Kind kind;
  final Priority band;
  final Task task;

  State state = State.NEW;
  boolean postedFromInside;

  /** Which kinds of {@link Slots} it holds. */
  byte slotsHeld;

  /** Whether it goes ahead of every band, and of its group's policy. */
  boolean goesFirst;

  /** Whether the job counts as failed even if it returns. */
  boolean markedFailed;

  /** Written under the monitor of the {@link TimeLimit}, until the job ends. */
  boolean timedOut;

  long arrival;

  /** When its wait began, if its lane has a deadline or a target delay; 0 until that is known. */
  long arrivedNanos;

  /** The end of its time limit. */
  long expiresAtNanos;

  /** Ends the wait of a thread for this job to get in. A poster that may give up brings its own. */
  @Nullable Signal turn;

  /** Why the lane refused this job, for the thread that waits for it to get in. */
  @Nullable Reason refusal;

  /** The ordinal of the highest band whose quota was full for it. A byte keeps each job small. */
  byte fullQuota;

  @Nullable Thread thread;

  /** The job within which its thread entered this one. Only that thread uses it. */
  @Nullable Job outer;

  Job(LaneCore lane, Priority band, Kind kind, Task task) {
    this.lane = lane;
    this.kind = kind;
    this.band = band;
    this.task = task;
    thread = kind == Kind.INLINE ? Thread.currentThread() : null;
  }

  @Override
  public void cancel(boolean interruptIfRunning) {
    try (var _ = lane.dispatcher.lock()) {
      if (state == State.DELAYED || state == State.READY) {
        lane.withdraw(this, Outcome.CANCELLED);
        lane.dispatch();
      } else if (interruptIfRunning) {
        if (lane.timeLimit != null) {
          lane.timeLimit.unwatch(this); // A second interrupt would hit the task's clean-up.
        }
        if (!timedOut) {
          interruptIfRunning();
        }
      }
    }
  }

  @Override
  public void fail() {
    lane.dispatcher.underLock(() -> markedFailed = true);
  }

  @Override
  public void close() {
    if (kind == Kind.INLINE && !Thread.currentThread().equals(thread)) {
      throw new WrongThreadException(
          "this slot must be closed by the thread that entered, "
              + thread
              + "; enterAsync gives one that any thread can close");
    }
    leave(Outcome.COMPLETED);
  }

  /** Takes the lock, and gives back the slot of a caller that entered. */
  void leave(Outcome outcome) {
    try (var _ = lane.dispatcher.lock()) {
      if (state == State.RUNNING) {
        lane.finish(this, outcome);
        if (kind == Kind.INLINE) {
          JobStack.remove(this);
          Loan.resumeOuterJob(lane.dispatcher);
        }
      }
    }
  }

  /** Hands the slot to a caller of {@code enterAsync}. It runs without the lock. */
  @SuppressWarnings("unchecked") // The task of such a job is the future of its slot.
  void grant() {
    if (!((SubmittedTask<Slot>) task).settle(this)) {
      leave(Outcome.CANCELLED); // The caller gave up just now, and will never see the slot.
    }
  }

  boolean needsWorker() {
    return kind != Kind.INLINE && kind != Kind.ASYNC && kind != Kind.PERMIT;
  }

  /** The exception for a job that was not let in. It needs no lock. */
  @SuppressWarnings("EnumOrdinal") // See the field.
  public LaneRejectedException rejection() {
    if (refusal != null && refusal != Reason.FULL) {
      return new LaneRejectedException(lane.name(), refusal);
    }
    return new LaneRejectedException(lane.name(), Priority.values()[fullQuota]);
  }

  void wake() {
    if (turn != null) {
      turn.give();
    }
  }

  void interruptIfRunning() {
    if (state == State.RUNNING && kind != Kind.CALLBACK && thread != null) {
      thread.interrupt();
    }
  }
}
