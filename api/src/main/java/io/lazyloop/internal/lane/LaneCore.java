package io.lazyloop.internal.lane;

import static java.util.Objects.requireNonNull;

import io.lazyloop.AdmissionPolicy.Candidate;
import io.lazyloop.LaneRejectedException;
import io.lazyloop.LaneRejectedException.Reason;
import io.lazyloop.LaneStats;
import io.lazyloop.Priority;
import io.lazyloop.Quotas;
import io.lazyloop.internal.ExecutedTask;
import io.lazyloop.internal.JobQueue;
import io.lazyloop.internal.Load;
import io.lazyloop.internal.Task;
import io.lazyloop.internal.Task.Outcome;
import io.lazyloop.internal.lane.Job.Kind;
import io.lazyloop.internal.lane.Job.State;
import java.util.Collection;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One lane's slots and queue, and the moves of a {@link Job} between them. Jobs come in through a
 * {@link Gate}. The dispatcher's lock guards all fields.
 */
public final class LaneCore implements Candidate {
  public final Dispatcher dispatcher;
  public final Lifecycle lifecycle = new Lifecycle(this);

  /** The registry holds this weakly, so it lists the lane for as long as anything can use it. */
  public final Supplier<LaneStats> listing = this::stats;

  final LaneSettings settings;
  final Slots slots;
  final PendingJobs pending = new PendingJobs();
  final LaneCounts counts = new LaneCounts();
  final Expiry expiry;
  final @Nullable TimeLimit timeLimit;

  /** The running jobs that have no worker. */
  private final JobQueue<Job> entered = new JobQueue<>();

  private final long index;

  /** A lane outside any group gets a dispatcher to itself. */
  public LaneCore(LaneSettings settings, @Nullable Dispatcher group) {
    this.settings = settings;
    dispatcher = group == null ? new Dispatcher(Integer.MAX_VALUE, null) : group;
    slots = new Slots(Slots.OF_LANE, settings.limit());
    pending.resize(settings.queueCapacity(), settings.quotas());
    timeLimit = settings.timeLimitNanos() == 0 ? null : new TimeLimit(settings.timeLimitNanos());
    index = dispatcher.laneOpened(settings.name());
    expiry = new Expiry(this, settings);
  }

  public LaneStats stats() {
    return dispatcher.read(() -> counts.snapshot(name(), slots, pending));
  }

  public Load load(@Nullable Priority goal) {
    return dispatcher.read(() -> counts.load(slots.inUse, goal));
  }

  /** The tasks that have started and not ended. */
  public List<Task> runningTasks() {
    return dispatcher.read(this::runningJobs).stream().map(job -> job.task).toList();
  }

  List<Job> runningJobs() {
    var tasks = dispatcher.workers.live.toList().stream().map(stack -> stack.task);
    return Stream.concat(tasks, entered.toList().stream())
        .filter(job -> job != null && job.lane == this && job.state == State.RUNNING)
        .toList();
  }

  /** Whether these jobs hold all the slots of the lane, or all those of its group. */
  public boolean isFilledBy(Collection<Job> jobs) {
    return dispatcher.read(() -> slots.areAllHeldBy(jobs) || dispatcher.slots.areAllHeldBy(jobs));
  }

  /** Whether the caller is running a task, a pass or a callback of this lane. */
  public boolean callerIsInside() {
    return JobStack.find(job -> job.lane == this) != null;
  }

  public void setLimit(int limit) {
    change(() -> slots.limit = limit);
  }

  public void reportOverload() {
    change(expiry::beginRefusing);
  }

  public void setQueueCapacity(int places) {
    change(() -> pending.resize(places, pending.quotas()));
  }

  public void setQuotas(Quotas quotas) {
    change(() -> pending.resize(pending.capacity(), quotas));
  }

  /** Takes the lock, makes a change, and hands out the room that the change has made. */
  void change(Runnable change) {
    try (var _ = dispatcher.lock()) {
      change.run();
      dispatch();
    }
  }

  boolean hasFreeSlot() {
    return slots.anyFree() && dispatcher.slots.anyFree();
  }

  boolean hasRoom(Priority band) {
    return hasFreeSlot() || pending.fullQuotaFor(band) == null;
  }

  boolean wantsSlot() {
    return slots.anyFree() && !pending.isEmpty();
  }

  /** Every new job passes here. It gets a slot or a place in the queue, if either is free. */
  @SuppressWarnings("EnumOrdinal") // The job keeps the band as a byte.
  boolean tryAccept(Job job) {
    if (!hasRoom(job.band) && !(expiry.dropOverdue() && hasRoom(job.band))) {
      Priority fullQuota = requireNonNull(pending.fullQuotaFor(job.band));
      job.fullQuota = (byte) fullQuota.ordinal();
      counts.foundFull(fullQuota);
      return false;
    }
    accept(job);
    if (hasFreeSlot()) {
      start(job);
    } else {
      job.arrival = dispatcher.nextNumber();
      delay(job);
      if (dispatcher.isShared()) {
        dispatcher.updateCandidate(this);
      }
    }
    return true;
  }

  private void accept(Job job) {
    counts.accepted++;
    lifecycle.jobAdded();
    expiry.accepted(job);
  }

  private void delay(Job job) {
    counts.delayed++;
    pending.add(job, State.DELAYED);
    expiry.delayed(job);
  }

  private void start(Job job) {
    slots.take(job);
    dispatcher.slots.take(job);
    if (job.needsWorker()) {
      dispatcher.workers.add(job);
    } else {
      job.state = State.RUNNING;
      entered.add(job);
    }
  }

  /** Marks a job as running. A worker calls this on its own thread, with no interrupt pending. */
  void begin(Job job) {
    job.state = State.RUNNING;
    if (job.kind == Kind.TASK) {
      expiry.began(job);
      if (timeLimit != null) {
        timeLimit.watch(job);
      }
    }
    if (lifecycle.isStopping() && !job.task.isDroppable()) {
      job.interruptIfRunning();
    }
  }

  /**
   * Gives the free slots and queue places to the jobs that wait for them. It must be called after
   * every change to the slots, the pending jobs or the settings.
   */
  void dispatch() {
    slots.grantClaims();
    if (dispatcher.isShared()) {
      dispatcher.updateCandidate(this);
    } else {
      while (wantsSlot()) {
        admitNext();
      }
    }
    fillPlaces();
    dispatcher.admit();
  }

  /** Gives the next pending job a slot, and the place that it leaves to a waiting post. */
  void admitNext() {
    Job job = pending.next();
    if (!job.needsWorker() && expiry.isOverdue(job)) {
      drop(job, Reason.EXPIRED); // Workers check the deadline of the other jobs.
    } else {
      pending.remove(job);
      if (job.state == State.WAITING) {
        accept(job);
        counts.delayed++;
      } else if (job.kind == Kind.ASYNC) {
        callBack(job::grant);
      }
      start(job);
      job.wake();
    }
    fillPlaces();
  }

  private void fillPlaces() {
    for (Job job; (job = pending.nextToDelay()) != null; ) {
      pending.remove(job);
      accept(job);
      delay(job);
      job.wake();
      job.turn = null;
    }
  }

  /** Has a worker call user code, which must not run under the lock. */
  void callBack(Runnable call) {
    lifecycle.jobAdded();
    dispatcher.workers.add(new Job(this, Priority.HIGH, Kind.CALLBACK, new ExecutedTask(call)));
  }

  /** Counts a running job's outcome and frees its slots. Only the first call has an effect. */
  void end(Job job, Outcome outcome) {
    if (job.state == State.RUNNING) {
      if (!job.needsWorker()) {
        entered.remove(job);
      }
      if (timeLimit != null) {
        timeLimit.unwatch(job);
      }
      if (slots.isHeldBy(job) && pending.isEmpty() && !slots.anyClaimed()) {
        counts.emptyPolls++;
      }
      retire(job, job.markedFailed || job.timedOut ? Outcome.FAILED : outcome);
      dispatch();
    }
  }

  /** Ends a job whose thread is done with it, so that the lane may terminate. */
  void finish(Job job, Outcome outcome) {
    end(job, outcome);
    lifecycle.jobFinished();
  }

  /** Refuses a waiting job, and wakes its poster. The caller must then dispatch. */
  void refuse(Job job, Reason reason) {
    pending.remove(job);
    job.state = State.ENDED;
    job.refusal = reason;
    counts.rejected++;
    job.wake();
  }

  /** Withdraws a job and tells its owner why. The caller must then dispatch. */
  void drop(Job job, Reason reason) {
    if (job.kind == Kind.INLINE) {
      job.refusal = reason;
      job.wake();
    } else {
      callBack(() -> job.task.drop(new LaneRejectedException(name(), reason)));
    }
    withdraw(job, reason == Reason.EXPIRED ? Outcome.EXPIRED : Outcome.CANCELLED);
  }

  /** Removes a job that was accepted and has not started. The caller must then dispatch. */
  void withdraw(Job job, Outcome outcome) {
    if (job.state == State.READY) {
      dispatcher.workers.ready.remove(job);
    } else {
      pending.remove(job);
    }
    retire(job, outcome);
    lifecycle.jobFinished();
  }

  private void retire(Job job, Outcome outcome) {
    job.state = State.ENDED;
    slots.release(job);
    dispatcher.slots.release(job);
    if (job.kind != Kind.CALLBACK) {
      counts.ended(job, outcome);
      if (dispatcher.isShared()) {
        dispatcher.counts.ended(job, outcome);
      }
    }
  }

  @Override
  public String name() {
    return settings.name();
  }

  @Override
  public long index() {
    return index;
  }

  @Override
  public int quantum() {
    return settings.quantum();
  }

  @Override
  public int burst() {
    return settings.burst();
  }

  @Override
  public int rank() {
    return settings.rank();
  }

  @Override
  public int running() {
    return slots.inUse;
  }

  @Override
  public int queued() {
    return pending.delayedCount();
  }

  @Override
  public long nextArrival() {
    return pending.next().arrival;
  }
}
