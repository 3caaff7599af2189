package io.lazyloop.internal.lane;

import static java.util.Objects.requireNonNull;

import io.lazyloop.Lane;
import io.lazyloop.LaneRejectedException.Reason;
import io.lazyloop.Priority;
import io.lazyloop.Quotas;
import io.lazyloop.Slot;
import io.lazyloop.internal.Arrived;
import io.lazyloop.internal.Checks;
import io.lazyloop.internal.ExecutedTask;
import io.lazyloop.internal.Signal;
import io.lazyloop.internal.SubmittedTask;
import io.lazyloop.internal.Task;
import io.lazyloop.internal.Task.Outcome;
import io.lazyloop.internal.lane.Job.Kind;
import io.lazyloop.internal.lane.Job.State;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The way into a lane at one priority. It makes a {@link Job} of each call, and has it wait. */
public record Gate(LaneCore lane, Priority band) {
  /** Written as {@link Lane} is initialised, whose fields the other packages cannot see. */
  private static @Nullable Function<Lane, Gate> ofLane;

  public static void setAccess(Function<Lane, Gate> access) {
    ofLane = access;
  }

  public static Gate of(Lane lane) {
    return requireNonNull(ofLane).apply(lane);
  }

  /** Makes a lane that only gives out {@link Kind#PERMIT}s. It must not be shut down. */
  public static Gate ofPermits(String name, int count) {
    var settings =
        new LaneSettings(name, count, Integer.MAX_VALUE, Quotas.NONE, 0, 0, 0, null, null, 1, 1, 0);
    return new Gate(new LaneCore(settings, null), Priority.HIGH);
  }

  /** Whether a deadline empties the lane's queue, so that a post never waits for longer. */
  public boolean boundsTheWait() {
    return lane.settings.deadlineNanos() != 0
        && lane.dispatcher.read(() -> lane.pending.places(band) > 0);
  }

  /** Makes the job for one of the library's own tasks, which may go ahead of all others. */
  public Job newJob(Task task, boolean goesFirst) {
    Job job = new Job(lane, band, Kind.TASK, task);
    job.goesFirst = goesFirst;
    return job;
  }

  public Job newJob(Runnable work) {
    Job job = new Job(lane, band, Kind.TASK, taskOf(work));
    job.arrivedNanos = work instanceof Arrived earlier ? earlier.arrivalNanos() : 0;
    return job;
  }

  /** Makes the job that the future withdraws or interrupts if it is completed from outside. */
  public Job jobOf(SubmittedTask<?> future) {
    return future.placeAt(new Job(lane, band, Kind.TASK, future));
  }

  public <T> SubmittedTask<T> newFuture(Callable<T> work) {
    return new SubmittedTask<>(work, lane.settings.decorator());
  }

  private Task taskOf(Runnable work) {
    return ExecutedTask.of(work, lane.settings.decorator(), lane.name());
  }

  /** Accepts a job, or throws if the lane is full or closed. */
  public void execute(Job job) {
    if (!offer(job, 0)) {
      throw job.rejection();
    }
  }

  /** As {@link #offer}, but throws an interrupt. */
  public boolean post(Job job, long timeoutNanos) throws InterruptedException {
    Checks.notInterrupted();
    boolean accepted = offer(job, timeoutNanos);
    if (!accepted) {
      Checks.notInterrupted();
    }
    return accepted;
  }

  /**
   * Gives a job a slot or a place. Returns false if there was neither by the timeout or an
   * interrupt, which stays pending.
   */
  public boolean offer(Job job, long timeoutNanos) {
    try (var _ = lane.dispatcher.lock()) {
      lane.lifecycle.checkOpen(false);
      return (timeoutNanos > 0 || !lane.expiry.sheds(job))
          && (lane.tryAccept(job) || awaitRoom(job, timeoutNanos));
    }
  }

  private boolean awaitRoom(Job job, long timeoutNanos) {
    if (timeoutNanos <= 0) {
      lane.counts.rejected++;
      return false;
    }
    Signal turn = job.turn != null ? job.turn : new Signal();
    job.turn = turn;
    job.postedFromInside = lane.callerIsInside();
    job.arrival = lane.dispatcher.nextNumber();
    lane.pending.add(job, State.WAITING);
    lane.dispatch();
    Loan loan = Loan.ofCaller(lane);
    lane.dispatcher.withoutLock(() -> turn.await(timeoutNanos));
    if (job.state == State.WAITING) {
      lane.refuse(job, Reason.FULL);
      lane.dispatch();
    }
    loan.reclaim();
    if (job.refusal == Reason.CLOSED) {
      throw job.rejection();
    }
    return job.refusal == null;
  }

  /** Accepts work that needs no slot. */
  public void followUp(Runnable work) {
    Job job = new Job(lane, band, Kind.FOLLOW_UP, taskOf(work));
    try (var _ = lane.dispatcher.lock()) {
      lane.lifecycle.checkOpen(true);
      lane.counts.accepted++;
      lane.lifecycle.jobAdded();
      lane.dispatcher.workers.add(job);
    }
  }

  /** Waits in the delay queue for a slot of the calling thread's own, or for a permit. */
  public Slot enter(Kind kind, long timeoutNanos) throws InterruptedException {
    Checks.notInterrupted();
    Job job = new Job(lane, band, kind, Job.NO_TASK);
    try (var _ = lane.dispatcher.lock()) {
      Job holder = lane.slots.callersJob();
      if (holder != null) {
        return new NestedSlot(holder);
      }
      lane.lifecycle.checkOpen(false);
      if (!lane.expiry.sheds(job) && awaitSlot(job, timeoutNanos)) {
        return kind == Kind.INLINE ? JobStack.push(job) : job;
      }
    }
    throw job.rejection();
  }

  /** A caller that gets the slot goes on without its group slot, as the new job has one. */
  private boolean awaitSlot(Job job, long timeoutNanos) throws InterruptedException {
    Loan loan = Loan.ofCaller(lane);
    if (!lane.tryAccept(job)) {
      lane.counts.rejected++;
    } else if (job.state == State.DELAYED) {
      Signal turn = new Signal();
      job.turn = turn;
      lane.dispatcher.withoutLock(() -> turn.await(timeoutNanos));
    }
    if (job.state == State.RUNNING) {
      return true;
    }
    boolean interrupted = job.state == State.DELAYED && Thread.interrupted();
    if (job.state == State.DELAYED) {
      job.refusal = Reason.EXPIRED;
      lane.withdraw(job, interrupted ? Outcome.CANCELLED : Outcome.EXPIRED);
      lane.dispatch();
    }
    loan.reclaim();
    if (interrupted) {
      throw new InterruptedException();
    }
    return false;
  }

  /** Takes a slot if one is free. The caller's group slot is as good as a free one. */
  public @Nullable Slot tryEnter() {
    Job job = new Job(lane, band, Kind.INLINE, Job.NO_TASK);
    try (var _ = lane.dispatcher.lock()) {
      Job holder = lane.slots.callersJob();
      if (holder != null) {
        return new NestedSlot(holder);
      }
      lane.lifecycle.checkOpen(false);
      if (lane.expiry.sheds(job)) {
        return null;
      }
      Slots group = lane.dispatcher.slots;
      Job outer = group.callersJob();
      // A group that is over a limit which was lowered would have no slot free even then.
      if (outer != null
          && group.inUse <= group.limit
          && lane.slots.anyFree()
          && lane.pending.isEmpty()) {
        group.release(outer);
      }
      if (!lane.hasFreeSlot() || !lane.tryAccept(job)) {
        lane.counts.rejected++;
        return null;
      }
      return JobStack.push(job);
    }
  }

  public CompletableFuture<Slot> enterAsync() {
    var future = new SubmittedTask<Slot>();
    Job job = future.placeAt(new Job(lane, band, Kind.ASYNC, future));
    execute(job);
    // Only this thread numbers a new job, and only if it has to queue.
    return job.arrival == 0 ? CompletableFuture.completedFuture(job) : future;
  }

  public CompletableFuture<Void> whenRoom() {
    return lane.dispatcher.read(() -> lane.dispatcher.roomWatchers.watch(this));
  }
}
