package io.lazyloop.internal.lane;

import io.lazyloop.AdmissionPolicy;
import io.lazyloop.DroppableTask;
import io.lazyloop.LaneRejectedException;
import io.lazyloop.LaneRejectedException.Reason;
import io.lazyloop.LaneStats;
import io.lazyloop.Priority;
import io.lazyloop.Quotas;
import io.lazyloop.internal.OpenSlots;
import io.lazyloop.internal.TaskDecorator;
import io.lazyloop.internal.lane.Job.Kind;
import io.lazyloop.internal.lane.Job.Outcome;
import io.lazyloop.internal.lane.Job.State;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The state of one lane. It accepts {@link Job}s, queues them, gives them slots and counts how they
 * end. The dispatcher's lock guards all fields. Callers must hold it, but for the setters and the
 * methods that say that they take it.
 */
public final class LaneCore implements AdmissionPolicy.Candidate {
  public final Dispatcher dispatcher;
  final PendingJobs pending;
  public final TaskDecorator decorator;
  public final @Nullable TimeLimit timeLimit;
  final LaneCounts counts = new LaneCounts();
  public final Lifecycle lifecycle = new Lifecycle(this);
  final @Nullable ClassLoader classLoader = Thread.currentThread().getContextClassLoader();

  private final SlotCounts slotCounts = new SlotCounts();
  private final String name;
  private final long index;
  private final int quantum;
  private final int burst;
  private final int rank;
  private final @Nullable ExpiryTimer expiry;
  private final Executor timerStarter;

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
    pending = new PendingJobs(settings.queueCapacity(), settings.quotas());
    decorator = settings.decorator();
    timerStarter = settings.timerStarter();
    timeLimit =
        settings.timeLimitNanos() == 0 ? null : new TimeLimit(this, settings.timeLimitNanos());
    index = dispatcher.nextLaneIndex();
    expiry = settings.deadlineNanos() == 0 ? null : new ExpiryTimer(this, settings.deadlineNanos());
  }

  /** Takes the lock, and accepts work that needs no slot. */
  public void followUp(Runnable task) {
    Job job = Job.ofUserTask(this, Kind.FOLLOW_UP, Priority.HIGH, task);
    dispatcher.lock();
    try {
      lifecycle.checkTakesFollowUps();
      counts.accepted++;
      lifecycle.jobBegan();
      dispatcher.workers.add(job);
    } finally {
      dispatcher.unlock();
    }
  }

  public void setLimit(int slots) {
    change(() -> limit = slots);
  }

  public void setQueueCapacity(int places) {
    change(() -> pending.resize(places, pending.quotas()));
  }

  public void setQuotas(Quotas quotas) {
    change(() -> pending.resize(pending.capacity(), quotas));
  }

  /** Takes the lock, changes a setting, and hands out the room that the change has made. */
  private void change(Runnable setting) {
    dispatcher.underLock(
        () -> {
          setting.run();
          dispatch();
        });
  }

  /** Gives a new job a slot or a place in the queue. Returns false if neither is free. */
  public boolean offer(Job job) {
    if (!hasRoom(job.band) && !(expireOverdue() && hasRoom(job.band))) {
      Priority fullQuota = pending.fullQuotaFor(job.band);
      job.fullQuota = fullQuota == null ? Priority.HIGH : fullQuota;
      counts.foundFull(job.fullQuota);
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

  /** As {@link #offer}, for a poster that will not wait for room. Throws if the lane is closed. */
  public boolean offerOrRefuse(Job job) {
    lifecycle.checkTakesPosts();
    if (offer(job)) {
      return true;
    }
    counts.rejected++;
    return false;
  }

  /**
   * Gives a new job a slot if it need not wait for one. It takes the group slot of the caller's
   * outer job, if there is one, since that is as good as a free one.
   */
  public boolean offerWithoutWaiting(Job job, @Nullable Job groupSlotOwner) {
    lifecycle.checkTakesPosts();
    if (groupSlotOwner != null && slotsInUse < limit && pending.isEmpty()) {
      dispatcher.releaseSlot(groupSlotOwner);
      if (!dispatcher.hasFreeSlot()) {
        dispatcher.takeSlot(groupSlotOwner); // The group is over a limit that was lowered.
      }
    }
    if (hasFreeSlot()) {
      return offer(job);
    }
    counts.rejected++;
    return false;
  }

  /** The exception for a job that {@link #offer} refused. It needs no lock. */
  public LaneRejectedException full(Job job) {
    return new LaneRejectedException(name, job.fullQuota);
  }

  /** Lets a job that {@link #offer} refused wait. Its thread is unparked when that changes. */
  public void addWaiting(Job job) {
    job.thread = Thread.currentThread();
    job.arrival = dispatcher.nextArrival();
    pending.addWaiting(job);
    dispatch();
  }

  /** Refuses a waiting job, and wakes its poster. */
  public void refuse(Job job, Reason reason) {
    pending.remove(job);
    job.state = State.ENDED;
    job.refusal = reason;
    counts.rejected++;
    LockSupport.unpark(job.thread);
  }

  /** Has a worker call user code, which must not run under the lock. */
  void callBack(Runnable call) {
    lifecycle.jobBegan();
    dispatcher.workers.add(new Job(this, Kind.CALLBACK, Priority.HIGH, call));
  }

  private boolean hasFreeSlot() {
    return slotsInUse < limit && dispatcher.hasFreeSlot();
  }

  boolean hasRoom(Priority band) {
    return hasFreeSlot() || pending.fullQuotaFor(band) == null;
  }

  private void accept(Job job) {
    counts.accepted++;
    lifecycle.jobBegan();
    if (expiry != null) {
      expiry.stamp(job);
    }
  }

  private void delay(Job job) {
    counts.delayed++;
    pending.addDelayed(job);
    if (expiry != null) {
      expiry.watch();
    }
  }

  private void start(Job job) {
    slotsInUse++;
    job.hasLaneSlot = true;
    dispatcher.takeSlot(job);
    if (job.needsWorker()) {
      dispatcher.workers.add(job);
    } else {
      job.state = State.RUNNING;
    }
  }

  boolean wantsSlot() {
    return slotsInUse < limit && !pending.isEmpty();
  }

  /** Gives the next pending job a slot, and the place that it leaves to a waiting post. */
  void admitNext() {
    Job job = pending.next();
    if (!job.needsWorker() && expiry != null && ExpiryTimer.hasPassed(job)) {
      // Workers check the deadline before they start a job, but this job needs no worker.
      drop(job, Reason.EXPIRED);
      fillPlaces();
      return;
    }
    pending.remove(job);
    if (job.state == State.WAITING) {
      accept(job);
      counts.delayed++;
      LockSupport.unpark(job.thread);
    } else if (job.kind == Kind.INLINE) {
      LockSupport.unpark(job.thread);
    } else if (job.kind == Kind.ASYNC) {
      callBack(job.task);
    }
    start(job);
    fillPlaces();
  }

  private void fillPlaces() {
    for (Job job; (job = pending.nextToDelay()) != null; ) {
      pending.remove(job);
      accept(job);
      delay(job);
      LockSupport.unpark(job.thread);
    }
  }

  /**
   * Gives the free slots and queue places to the jobs that wait for them. It must be called after
   * every change to the slots, the pending jobs or the settings.
   */
  public void dispatch() {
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
    dispatch();
  }

  public void releaseLaneSlot(Job job) {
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
  private void end(Job job, Outcome ending) {
    if (job.state == State.ENDED) {
      return;
    }
    job.state = State.ENDED;
    Outcome outcome = job.markedFailed ? Outcome.FAILED : ending;
    if (job.kind != Kind.CALLBACK) {
      counts.ended(outcome);
    }
    if (timeLimit != null) {
      timeLimit.unwatch(job);
    }
    // An event's handler may end while its slots are lent, and counts all the same.
    if (job.kind != Kind.CALLBACK && job.kind != Kind.FOLLOW_UP) {
      slotCounts.ended(job.band, outcome);
      dispatcher.slotCounts.ended(job.band, outcome);
    }
    if (job.hasLaneSlot) {
      if (pending.isEmpty() && returning.size() == 0) {
        counts.emptyPolls++;
      }
      releaseSlots(job);
      dispatch();
    }
  }

  /**
   * Takes the lock, and ends the caller's job before its future completes. So whoever sees the
   * result finds room, and dependent stages get neither the job's slots nor its interrupt.
   */
  public void endBeforeReturning(Job job, Outcome outcome) {
    OpenSlots.closeLeaked();
    dispatcher.lock();
    try {
      end(job, outcome);
    } finally {
      dispatcher.unlock();
    }
    Thread.interrupted();
  }

  /** Takes the lock, and makes a running job count as failed however it ends. */
  public void markFailed(Job job) {
    dispatcher.underLock(() -> job.markedFailed = true);
  }

  /** Ends a job whose thread is done with it, so that the lane may terminate. */
  public void finish(Job job, Outcome outcome) {
    end(job, outcome);
    lifecycle.jobFinished();
  }

  /** Removes a job that was accepted and has not started. The caller must then dispatch. */
  public void withdraw(Job job, Outcome outcome) {
    if (job.state == State.READY) {
      dispatcher.workers.remove(job);
    } else {
      pending.remove(job);
    }
    job.state = State.ENDED;
    counts.ended(outcome);
    releaseSlots(job);
    lifecycle.jobFinished();
  }

  /** Takes the lock, and withdraws a job that has not started, or else may interrupt it. */
  public void cancel(Job job, boolean interruptIfRunning) {
    dispatcher.lock();
    try {
      if (job.state == State.DELAYED || job.state == State.READY) {
        withdraw(job, Outcome.CANCELLED);
        dispatch();
      } else if (interruptIfRunning && !job.timedOut) {
        job.interruptIfRunning();
      }
    } finally {
      dispatcher.unlock();
    }
  }

  /** Withdraws a job and tells its owner why. The caller must then dispatch. */
  void drop(Job job, Reason reason) {
    if (job.kind == Kind.INLINE) {
      job.refusal = reason;
      LockSupport.unpark(job.thread);
    } else {
      callBack(() -> notifyDropped(job, new LaneRejectedException(name, reason)));
    }
    withdraw(job, reason == Reason.EXPIRED ? Outcome.EXPIRED : Outcome.CANCELLED);
  }

  /** Takes the lock, and has a worker tell a task that the decorator did not run it. */
  void tellSkipped(DroppableTask task, Throwable failure) {
    var why = new LaneRejectedException(name, Reason.DECORATOR_FAILED);
    why.initCause(failure);
    dispatcher.underLock(() -> callBack(() -> task.dropped(why)));
  }

  static boolean hearsOfDrop(Job job) {
    return job.kind == Kind.INLINE || job.task instanceof DroppableTask || job.future != null;
  }

  private static void notifyDropped(Job job, LaneRejectedException why) {
    if (job.task instanceof DroppableTask droppable) {
      droppable.dropped(why);
    } else if (job.future != null) {
      job.future.fail(why);
    } else {
      throw why;
    }
  }

  /** Drops the delayed jobs whose deadline has passed, and returns whether there were any. */
  boolean expireOverdue() {
    boolean any = false;
    for (Job job; expiry != null && (job = pending.firstToExpire()) != null; any = true) {
      if (!ExpiryTimer.hasPassed(job)) {
        break;
      }
      drop(job, Reason.EXPIRED);
    }
    if (any) {
      dispatch();
    }
    return any;
  }

  /** Drops a ready job if its deadline has passed, and returns whether it did. */
  boolean expireIfLate(Job job) {
    if (expiry == null || job.kind != Kind.TASK || !ExpiryTimer.hasPassed(job)) {
      return false;
    }
    drop(job, Reason.EXPIRED);
    dispatch();
    return true;
  }

  List<Job> droppableJobs() {
    List<Job> jobs = new ArrayList<>(dispatcher.workers.readyJobsOf(this));
    jobs.addAll(pending.delayedJobs());
    jobs.removeIf(job -> job.kind == Kind.CALLBACK || !job.isDroppable());
    return jobs;
  }

  /**
   * Returns false if the timer got no thread; the next job that needs it tries again. Throwing
   * would leave the caller's job half accepted, or half started.
   */
  boolean tryStartTimer(Runnable start) {
    try {
      timerStarter.execute(start);
      return true;
    } catch (OutOfMemoryError | StackOverflowError noThread) {
      return false;
    }
  }

  void stopTimers() {
    if (timeLimit != null) {
      timeLimit.stop();
    }
    if (expiry != null) {
      expiry.wake();
    }
  }

  /** Takes the lock, and reads the lane's slots. */
  public SlotUse slotUse(@Nullable Priority band) {
    return dispatcher.read(() -> slotCounts.snapshot(limit, slotsInUse, band));
  }

  LaneStats stats() {
    return counts.snapshot(name, limit, slotsInUse, pending);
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
    return pending.delayedCount();
  }

  @Override
  public long nextArrival() {
    return pending.next().arrival;
  }
}
