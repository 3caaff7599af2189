package io.lazyloop.internal.lane;

import io.lazyloop.AdmissionPolicy;
import io.lazyloop.DroppableTask;
import io.lazyloop.LaneRejectedException;
import io.lazyloop.LaneRejectedException.Reason;
import io.lazyloop.LaneStats;
import io.lazyloop.Priority;
import io.lazyloop.Quotas;
import io.lazyloop.internal.lane.Job.Kind;
import io.lazyloop.internal.lane.Job.Outcome;
import io.lazyloop.internal.lane.Job.State;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A lane's books: it moves {@link Job}s between the backlog, the slots and their end. Every method
 * but the constructor needs the dispatcher's lock, which guards all fields.
 */
public final class LaneCore implements AdmissionPolicy.Candidate {
  final Dispatcher dispatcher;
  final Backlog backlog;
  final LaneCounts counts = new LaneCounts();
  public final Lifecycle lifecycle = new Lifecycle(this);
  final @Nullable ClassLoader classLoader = Thread.currentThread().getContextClassLoader();

  private final String name;
  private final long index;
  private final int quantum;
  private final int burst;
  private final int rank;
  private final @Nullable Deadline deadline;

  /** Jobs that lent out their slot in this lane and want it back. */
  private final JobList returning = new JobList();

  private int limit;
  private int slotsInUse;

  public LaneCore(LaneSettings settings, Dispatcher dispatcher) {
    this.dispatcher = dispatcher;
    name = settings.name();
    limit = settings.limit();
    quantum = settings.quantum();
    burst = settings.burst();
    rank = settings.rank();
    backlog = new Backlog(settings.queueCapacity(), settings.quotas());
    index = dispatcher.nextLaneIndex();
    deadline = settings.deadlineNanos() == 0 ? null : new Deadline(this, settings.deadlineNanos());
  }

  /** Takes the lock, and accepts work that needs no slot. */
  public void followUp(Runnable task) {
    dispatcher.lock();
    try {
      lifecycle.checkTakesFollowUps();
      counts.accepted++;
      lifecycle.jobBegan();
      dispatcher.workers.add(new Job(this, Kind.FOLLOW_UP, Priority.HIGH, task));
    } finally {
      dispatcher.unlock();
    }
  }

  public void setLimit(int slots) {
    change(() -> limit = slots);
  }

  public void setQueueCapacity(int places) {
    change(() -> backlog.resize(places, backlog.quotas()));
  }

  public void setQuotas(Quotas quotas) {
    change(() -> backlog.resize(backlog.capacity(), quotas));
  }

  /** Takes the lock, changes a setting, and hands out the room that the change has made. */
  private void change(Runnable setting) {
    dispatcher.lock();
    try {
      setting.run();
      settle();
    } finally {
      dispatcher.unlock();
    }
  }

  /** Gives a new job a slot or a place; false if there is neither. */
  boolean offer(Job job) {
    if (!hasRoom(job.band) && !(expireOverdue() && hasRoom(job.band))) {
      Priority obstacle = backlog.obstacleFor(job.band);
      counts.met(obstacle == null ? Priority.HIGH : obstacle);
      return false;
    }
    accept(job);
    if (hasFreeSlot()) {
      start(job);
    } else {
      job.arrival = dispatcher.nextArrival();
      delay(job);
      if (dispatcher.isShared()) {
        dispatcher.setCandidate(this, wantsSlot());
      }
    }
    return true;
  }

  /** Lets a job that {@link #offer} refused wait. Its thread is unparked when that changes. */
  void addWaiting(Job job) {
    job.thread = Thread.currentThread();
    job.arrival = dispatcher.nextArrival();
    backlog.addWaiting(job);
    settle();
  }

  /** Turns a waiting job away. */
  void refuse(Job job, Reason reason) {
    backlog.remove(job);
    job.state = State.ENDED;
    job.refusal = reason;
    counts.rejected++;
    LockSupport.unpark(job.thread);
  }

  /** Has a worker call user code, which must not run under the lock. */
  void notice(Runnable call) {
    lifecycle.jobBegan();
    dispatcher.workers.add(new Job(this, Kind.NOTICE, Priority.HIGH, call));
  }

  private boolean hasFreeSlot() {
    return slotsInUse < limit && dispatcher.hasFreeSlot();
  }

  boolean hasRoom(Priority band) {
    return hasFreeSlot() || backlog.obstacleFor(band) == null;
  }

  private void accept(Job job) {
    counts.accepted++;
    lifecycle.jobBegan();
    if (deadline != null) {
      deadline.stamp(job);
    }
  }

  private void delay(Job job) {
    counts.delayed++;
    backlog.addDelayed(job);
    if (deadline != null) {
      deadline.watch();
    }
  }

  private void start(Job job) {
    slotsInUse++;
    job.hasLaneSlot = true;
    dispatcher.takeSlot(job);
    if (job.kind == Kind.INLINE) {
      job.state = State.RUNNING;
    } else {
      dispatcher.workers.add(job);
    }
  }

  boolean wantsSlot() {
    return slotsInUse < limit && !backlog.isEmpty();
  }

  /** Gives the backlog's next job a slot, and the place that it leaves to a waiting post. */
  void admitNext() {
    Job job = backlog.next();
    if (job.kind == Kind.INLINE && deadline != null && Deadline.hasPassed(job)) {
      // No worker will make the last check for it.
      drop(job, Reason.EXPIRED);
      fillPlaces();
      return;
    }
    backlog.remove(job);
    if (job.state == State.WAITING) {
      accept(job);
      counts.delayed++;
      LockSupport.unpark(job.thread);
    } else if (job.kind == Kind.INLINE) {
      LockSupport.unpark(job.thread);
    }
    start(job);
    fillPlaces();
  }

  private void fillPlaces() {
    for (Job job; (job = backlog.nextToDelay()) != null; ) {
      backlog.remove(job);
      accept(job);
      delay(job);
      LockSupport.unpark(job.thread);
    }
  }

  /** Hands out whatever has come free. Every change to slots, backlog or settings ends here. */
  void settle() {
    for (Job job; slotsInUse < limit && (job = returning.poll()) != null; ) {
      slotsInUse++;
      job.hasLaneSlot = true;
      LockSupport.unpark(job.thread);
    }
    if (dispatcher.isShared()) {
      dispatcher.setCandidate(this, wantsSlot());
    } else {
      while (wantsSlot()) {
        admitNext();
      }
    }
    fillPlaces();
    dispatcher.admit();
  }

  /** Queues a running job for the slot that it lent, ahead of all work that has not started. */
  void addReturning(Job job) {
    returning.add(job);
    settle();
  }

  void releaseLaneSlot(Job job) {
    if (job.hasLaneSlot) {
      job.hasLaneSlot = false;
      slotsInUse--;
    }
  }

  private void releaseSlots(Job job) {
    releaseLaneSlot(job);
    dispatcher.releaseSlot(job);
  }

  /** Counts a running job's outcome and frees its slots. Only the first call has an effect. */
  void end(Job job, Outcome outcome) {
    if (job.state == State.ENDED) {
      return;
    }
    job.state = State.ENDED;
    if (job.kind != Kind.NOTICE) {
      counts.ended(outcome);
    }
    if (job.hasLaneSlot) {
      if (backlog.isEmpty() && returning.size() == 0) {
        counts.emptyPolls++;
      }
      releaseSlots(job);
      settle();
    }
  }

  /** Ends a job whose thread is done with it, so that the lane may terminate. */
  void finish(Job job, Outcome outcome) {
    end(job, outcome);
    lifecycle.jobFinished();
  }

  /** Removes a job that was accepted and has not started. The caller must then settle. */
  void withdraw(Job job, Outcome outcome) {
    if (job.state == State.READY) {
      dispatcher.workers.remove(job);
    } else {
      backlog.remove(job);
    }
    job.state = State.ENDED;
    counts.ended(outcome);
    releaseSlots(job);
    lifecycle.jobFinished();
  }

  /** Withdraws a job and tells its owner why. The caller must then settle. */
  void drop(Job job, Reason reason) {
    if (job.kind == Kind.INLINE) {
      job.refusal = reason;
      LockSupport.unpark(job.thread);
    } else {
      notice(() -> tell(job.task, new LaneRejectedException(name, reason)));
    }
    withdraw(job, reason == Reason.EXPIRED ? Outcome.EXPIRED : Outcome.CANCELLED);
  }

  static boolean canBeTold(Job job) {
    return job.kind == Kind.INLINE
        || job.task instanceof DroppableTask
        || job.task instanceof Future;
  }

  private static void tell(Runnable task, LaneRejectedException why) {
    switch (task) {
      case DroppableTask droppable -> droppable.dropped(why);
      case Future<?> future -> future.cancel(false);
      default -> throw why;
    }
  }

  /** Drops the delayed jobs whose deadline has passed; true if there were any. */
  boolean expireOverdue() {
    boolean any = false;
    for (Job job; deadline != null && (job = backlog.firstToExpire()) != null; any = true) {
      if (!Deadline.hasPassed(job)) {
        break;
      }
      drop(job, Reason.EXPIRED);
    }
    if (any) {
      settle();
    }
    return any;
  }

  /** The last check before a ready job starts. */
  boolean expireIfLate(Job job) {
    if (deadline == null || job.kind != Kind.TASK || !Deadline.hasPassed(job)) {
      return false;
    }
    drop(job, Reason.EXPIRED);
    settle();
    return true;
  }

  List<Job> unstartedJobs() {
    List<Job> jobs = new ArrayList<>(dispatcher.workers.readyJobsOf(this));
    jobs.removeIf(job -> job.kind == Kind.NOTICE);
    jobs.addAll(backlog.delayedJobs());
    return jobs;
  }

  void stopTimer() {
    if (deadline != null) {
      deadline.wake();
    }
  }

  LaneStats stats() {
    return counts.snapshot(name, limit, slotsInUse, backlog);
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public long index() {
    return index;
  }

  @Override
  public int quantum() {
    return quantum;
  }

  @Override
  public int burst() {
    return burst;
  }

  @Override
  public int rank() {
    return rank;
  }

  @Override
  public int running() {
    return slotsInUse;
  }

  @Override
  public int queued() {
    return backlog.delayedCount();
  }

  @Override
  public long nextArrival() {
    return backlog.next().arrival;
  }
}
