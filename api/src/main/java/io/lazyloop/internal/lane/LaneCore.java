package io.lazyloop.internal.lane;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.lazyloop.AdmissionPolicy.Candidate;
import io.lazyloop.Lane;
import io.lazyloop.LaneRejectedException;
import io.lazyloop.LaneRejectedException.Reason;
import io.lazyloop.LaneStats;
import io.lazyloop.Priority;
import io.lazyloop.Quotas;
import io.lazyloop.Slot;
import io.lazyloop.internal.Alarm;
import io.lazyloop.internal.Checks;
import io.lazyloop.internal.Drain;
import io.lazyloop.internal.ExecutedTask;
import io.lazyloop.internal.JobQueue;
import io.lazyloop.internal.Load;
import io.lazyloop.internal.OverloadLog;
import io.lazyloop.internal.Signal;
import io.lazyloop.internal.SubmittedTask;
import io.lazyloop.internal.Task;
import io.lazyloop.internal.Task.Outcome;
import io.lazyloop.internal.lane.Job.Kind;
import io.lazyloop.internal.lane.Job.State;
import io.lazyloop.internal.link.AgentLink;
import io.lazyloop.internal.link.Registry;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The state of one lane. It accepts {@link Job}s, queues them, gives them slots and counts how they
 * end. The dispatcher's lock guards all fields.
 *
 * <pre>
 * open     -> draining    shutdown: only the lane's own work, and follow-ups, still get in
 * open     -> stopping    shutdownNow: nothing gets in (also from draining)
 * draining -> terminated  the last job finished (also from stopping)
 * </pre>
 */
public final class LaneCore implements Candidate {
  /** Under overload, jobs expire in batches of this length, and do not each wake the timer. */
  private static final long EXPIRY_GRAIN_NANOS = 1_000_000;

  final Dispatcher dispatcher;
  final LaneSettings settings;
  final PendingJobs pending = new PendingJobs();
  final Queue<Loan.Claim> claims = new ArrayDeque<>(0);
  final @Nullable TimeLimit timeLimit;

  /** All the unfinished jobs count as one here, so that a task costs no atomic operation. */
  final Drain drain = new Drain();

  /** The registry holds this weakly, so it lists the lane for as long as anything can use it. */
  private final Supplier<LaneStats> listing = this::stats;

  private final LaneCounts counts = new LaneCounts();
  private final JobQueue<Job> entered = new JobQueue<>();
  private final @Nullable Alarm expiry;
  private final @Nullable Shedder shedder;
  private final long index;
  private int limit;
  private int slotsInUse;
  private long unfinishedJobs;
  private boolean stopping;

  public LaneCore(LaneSettings settings, Dispatcher dispatcher) {
    this.dispatcher = dispatcher;
    this.settings = settings;
    limit = settings.limit();
    pending.resize(settings.queueCapacity(), settings.quotas());
    timeLimit = settings.timeLimitNanos() == 0 ? null : new TimeLimit(settings.timeLimitNanos());
    expiry = settings.deadlineNanos() == 0 ? null : new Alarm(this::expireOnTime);
    long target = settings.targetDelayNanos();
    shedder = target == 0 ? null : new Shedder(target, System.nanoTime(), overloadLog()::note);
    drain.tryEnter();
    index = dispatcher.read(dispatcher::nextNumber);
    dispatcher.underLock(() -> dispatcher.laneOpened(name()));
  }

  /** Makes a lane that only serves {@link #acquire}. It must not be shut down. */
  public static LaneCore ofPermits(String name, int count) {
    var settings =
        new LaneSettings(name, count, Integer.MAX_VALUE, Quotas.NONE, 0, 0, 0, null, null, 1, 1, 0);
    return new LaneCore(settings, new Dispatcher(Integer.MAX_VALUE, null));
  }

  /** Shows the lane in metrics until it terminates. */
  public void list() {
    Registry.LANES.add(listing);
  }

  private OverloadLog overloadLog() {
    return new OverloadLog(
        () -> System.getLogger("io.lazyloop"),
        "lane " + name(),
        "it refuses work that has waited too long",
        () -> false);
  }

  public static LaneCore of(Lane lane) {
    return ((BandEntrance) lane.band(Priority.HIGH)).lane;
  }

  public Dispatcher group() {
    return dispatcher;
  }

  public LaneStats stats() {
    return dispatcher.read(() -> counts.snapshot(name(), limit, slotsInUse, pending));
  }

  public Load load(@Nullable Priority goal) {
    return dispatcher.read(() -> counts.load(slotsInUse, goal));
  }

  /** The tasks that have started and not ended. */
  public List<Task> runningTasks() {
    return dispatcher.read(this::runningJobs).stream().map(job -> job.task).toList();
  }

  private List<Job> runningJobs() {
    var tasks = dispatcher.workers.live.toList().stream().map(stack -> stack.task);
    return Stream.concat(tasks, entered.toList().stream())
        .filter(job -> job != null && job.lane == this && job.state == State.RUNNING)
        .toList();
  }

  /** Whether the caller is running a task, a pass or a callback of this lane. */
  public boolean callerIsInside() {
    return JobStack.find(job -> job.lane == this) != null;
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
    try (var _ = dispatcher.lock()) {
      setting.run();
      dispatch();
    }
  }

  /** Makes the job for one of the library's own tasks, which may go ahead of all others. */
  public Job newJob(Task task, boolean goesFirst) {
    Job job = new Job(this, Kind.TASK, Priority.HIGH, task);
    job.goesFirst = goesFirst;
    return job;
  }

  /** Accepts a job, or throws if the lane is full or closed. */
  public void execute(Job job) {
    if (!post(job, 0)) {
      throw job.rejection();
    }
  }

  /** Accepts work that needs no slot. */
  public void followUp(Runnable work) {
    Task task = ExecutedTask.of(work, settings.decorator(), name());
    try (var _ = dispatcher.lock()) {
      if (stopping || drain.isDrained()) {
        throw closed();
      }
      counts.accepted++;
      unfinishedJobs++;
      dispatcher.workers.add(new Job(this, Kind.FOLLOW_UP, Priority.HIGH, task));
    }
  }

  /**
   * Takes the lock, and gives a job a slot or a place. Returns false if there was neither by the
   * timeout or an interrupt, which stays pending.
   */
  boolean post(Job job, long timeoutNanos) {
    try (var _ = dispatcher.lock()) {
      checkOpen();
      return (timeoutNanos > 0 || !sheds(job)) && (tryAccept(job) || awaitRoom(job, timeoutNanos));
    }
  }

  private boolean awaitRoom(Job job, long timeoutNanos) {
    if (timeoutNanos <= 0) {
      counts.rejected++;
      return false;
    }
    Signal turn = new Signal();
    job.turn = turn;
    job.postedFromInside = callerIsInside();
    job.arrival = dispatcher.nextNumber();
    pending.add(job, State.WAITING);
    dispatch();
    Loan loan = Loan.ofCaller(this);
    dispatcher.withoutLock(() -> turn.await(timeoutNanos));
    if (job.state == State.WAITING) {
      refuse(job, Reason.FULL);
      dispatch();
    }
    loan.reclaim();
    if (job.refusal == Reason.CLOSED) {
      throw new LaneRejectedException(name(), Reason.CLOSED);
    }
    return job.refusal == null;
  }

  /** Waits for a further slot, however many the caller has. It throws as {@link #enter} does. */
  public Slot acquire(long timeoutNanos) throws InterruptedException {
    Checks.notInterrupted();
    return enter(new Job(this, Kind.PERMIT, Priority.HIGH, Job.NO_TASK), timeoutNanos);
  }

  /** Takes the lock, and waits in the delay queue for a slot of the calling thread's own. */
  Slot enter(Job job, long timeoutNanos) throws InterruptedException {
    try (var _ = dispatcher.lock()) {
      Job holder = callersSlot();
      if (holder != null) {
        return new NestedSlot(holder);
      }
      checkOpen();
      if (sheds(job)) {
        throw job.rejection();
      }
      Loan loan = Loan.ofCaller(this);
      if (!tryAccept(job)) {
        counts.rejected++;
      } else if (job.state == State.DELAYED) {
        Signal turn = new Signal();
        job.turn = turn;
        dispatcher.withoutLock(() -> turn.await(timeoutNanos));
      }
      if (job.state == State.RUNNING) {
        if (job.kind == Kind.INLINE) {
          JobStack.push(job);
        }
        return job;
      }
      boolean interrupted = job.state == State.DELAYED && Thread.interrupted();
      if (job.state == State.DELAYED) {
        job.refusal = Reason.EXPIRED;
        withdraw(job, interrupted ? Outcome.CANCELLED : Outcome.EXPIRED);
        dispatch();
      }
      loan.reclaim();
      if (interrupted) {
        throw new InterruptedException();
      }
    }
    throw job.rejection();
  }

  /**
   * Takes the lock, and a slot if one is free. The caller's group slot is as good as a free one.
   */
  @Nullable Slot tryEnter(Job job) {
    try (var _ = dispatcher.lock()) {
      Job holder = callersSlot();
      if (holder != null) {
        return new NestedSlot(holder);
      }
      checkOpen();
      if (sheds(job)) {
        return null;
      }
      Job outer = dispatcher.callersJob(other -> other.hasGroupSlot);
      if (outer != null && slotsInUse < limit && pending.isEmpty()) {
        dispatcher.releaseSlot(outer);
        if (!dispatcher.hasFreeSlot()) {
          dispatcher.takeSlot(outer); // The group is over a limit that was lowered.
        }
      }
      if (!hasFreeSlot() || !tryAccept(job)) {
        counts.rejected++;
        return null;
      }
      JobStack.push(job);
      return job;
    }
  }

  /** Takes the lock, and gives back the slot of a caller that entered. */
  void leave(Job job, Outcome outcome) {
    try (var _ = dispatcher.lock()) {
      if (job.state == State.RUNNING) {
        finish(job, outcome);
        if (job.kind == Kind.INLINE) {
          JobStack.remove(job);
          Loan.resumeOuterJob(this);
        }
      }
    }
  }

  /** Takes the lock, and withdraws a job that has not started, or else may interrupt it. */
  void cancel(Job job, boolean interruptIfRunning) {
    try (var _ = dispatcher.lock()) {
      if (job.state == State.DELAYED || job.state == State.READY) {
        withdraw(job, Outcome.CANCELLED);
        dispatch();
      } else if (interruptIfRunning) {
        if (timeLimit != null) {
          timeLimit.unwatch(job); // A second interrupt would hit the task's clean-up.
        }
        if (!job.timedOut) {
          job.interruptIfRunning();
        }
      }
    }
  }

  @Nullable Job callersSlot() {
    return JobStack.find(job -> job.lane == this && job.hasLaneSlot);
  }

  /** Whether the lane refuses a job for the time that its caller had waited to run. */
  private boolean sheds(Job job) {
    if (shedder == null || job.arrivedNanos != 0) {
      return false; // A task that brings its own arrival is accepted, so that it hears of a drop.
    }
    long now = System.nanoTime();
    job.arrivedNanos = now - AgentLink.delayNanos();
    observe(shedder, job, now);
    expireOverdue();
    if (!shedder.refuses(now, now - job.arrivedNanos, job.band)) {
      return false;
    }
    job.refusal = Reason.EXPIRED;
    counts.rejected++;
    return true;
  }

  /** A job that passes quickly says nothing of a lower band that starves behind it. */
  private void observe(Shedder shedder, Job job, long now) {
    Job oldest = requireNonNullElse(pending.oldest(_ -> true), job);
    Job ready = requireNonNullElse(dispatcher.workers.ready.first(), job);
    long waited = Math.max(now - job.arrivedNanos, now - oldest.arrivedNanos);
    boolean readyCounts = ready.lane == this && ready.kind == Kind.TASK;
    shedder.observe(now, readyCounts ? Math.max(waited, now - ready.arrivedNanos) : waited);
  }

  /** Every new job passes here. It gets a slot or a place in the queue, if either is free. */
  @SuppressWarnings("EnumOrdinal") // The job keeps the band as a byte.
  private boolean tryAccept(Job job) {
    if (!hasRoom(job.band) && !(expireOverdue() && hasRoom(job.band))) {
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

  private boolean hasFreeSlot() {
    return slotsInUse < limit && dispatcher.hasFreeSlot();
  }

  boolean hasRoom(Priority band) {
    return hasFreeSlot() || pending.fullQuotaFor(band) == null;
  }

  boolean wantsSlot() {
    return slotsInUse < limit && !pending.isEmpty();
  }

  private void accept(Job job) {
    counts.accepted++;
    unfinishedJobs++;
    if ((expiry != null || shedder != null) && job.arrivedNanos == 0) {
      job.arrivedNanos = System.nanoTime();
    }
  }

  private void delay(Job job) {
    counts.delayed++;
    pending.add(job, State.DELAYED);
    if (expiry != null) {
      expiry.ensureSet(untilDeadline(job));
    }
  }

  private void start(Job job) {
    takeSlot(job);
    dispatcher.takeSlot(job);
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
    if (shedder != null && job.kind == Kind.TASK) {
      observe(shedder, job, System.nanoTime());
    }
    if (timeLimit != null && job.kind == Kind.TASK) {
      timeLimit.watch(job);
    }
    if (stopping && !job.task.isDroppable()) {
      job.interruptIfRunning();
    }
  }

  /** Gives the next pending job a slot, and the place that it leaves to a waiting post. */
  @SuppressWarnings("unchecked") // The task of such a job is the future of its slot.
  void admitNext() {
    Job job = pending.next();
    if (!job.needsWorker() && isOverdue(job)) {
      drop(job, Reason.EXPIRED); // Workers check the deadline of the other jobs.
    } else {
      pending.remove(job);
      if (job.state == State.WAITING) {
        accept(job);
        counts.delayed++;
      } else if (job.kind == Kind.ASYNC) {
        callBack(() -> grant(job, (SubmittedTask<Slot>) job.task));
      }
      start(job);
      job.wake();
    }
    fillPlaces();
  }

  private void grant(Job job, SubmittedTask<Slot> future) {
    if (!future.settle(job)) {
      leave(job, Outcome.CANCELLED); // The caller gave up just now, and will never see the slot.
    }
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

  /**
   * Gives the free slots and queue places to the jobs that wait for them. It must be called after
   * every change to the slots, the pending jobs or the settings.
   */
  void dispatch() {
    while (slotsInUse < limit && !claims.isEmpty()) {
      takeSlot(claims.element().job());
      claims.remove().granted().give();
    }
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

  private void takeSlot(Job job) {
    if (!job.hasLaneSlot && job.state != State.ENDED) {
      job.hasLaneSlot = true;
      slotsInUse++;
    }
  }

  void releaseSlot(Job job) {
    if (job.hasLaneSlot) {
      job.hasLaneSlot = false;
      slotsInUse--;
    }
  }

  /** Has a worker call user code, which must not run under the lock. */
  void callBack(Runnable call) {
    unfinishedJobs++;
    Task task = new ExecutedTask(call);
    dispatcher.workers.add(new Job(this, Kind.CALLBACK, Priority.HIGH, task));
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
      if (job.hasLaneSlot && pending.isEmpty() && claims.isEmpty()) {
        counts.emptyPolls++;
      }
      retire(job, job.markedFailed || job.timedOut ? Outcome.FAILED : outcome);
      dispatch();
    }
  }

  /** Ends a job whose thread is done with it, so that the lane may terminate. */
  void finish(Job job, Outcome outcome) {
    end(job, outcome);
    jobFinished();
  }

  /** Removes a job that was accepted and has not started. The caller must then dispatch. */
  private void withdraw(Job job, Outcome outcome) {
    if (job.state == State.READY) {
      dispatcher.workers.ready.remove(job);
    } else {
      pending.remove(job);
    }
    retire(job, outcome);
    jobFinished();
  }

  private void retire(Job job, Outcome outcome) {
    job.state = State.ENDED;
    releaseSlot(job);
    dispatcher.releaseSlot(job);
    if (job.kind != Kind.CALLBACK) {
      counts.ended(job, outcome);
      if (dispatcher.isShared()) {
        dispatcher.counts.ended(job, outcome);
      }
    }
  }

  /** Refuses a waiting job, and wakes its poster. */
  private void refuse(Job job, Reason reason) {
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

  /** Whether a job that has not started must be dropped. */
  boolean isOverdue(Job job) {
    if ((expiry == null && shedder == null) || !job.task.isDroppable()) {
      return false;
    }
    long now = System.nanoTime();
    long waited = now - job.arrivedNanos;
    return (expiry != null && waited >= settings.deadlineNanos())
        || (shedder != null && shedder.refuses(now, waited, job.band));
  }

  private long untilDeadline(Job job) {
    long left = job.arrivedNanos + settings.deadlineNanos() - System.nanoTime();
    return Math.max(EXPIRY_GRAIN_NANOS, left);
  }

  /** Drops the delayed jobs that are overdue, and returns whether there were any. */
  private boolean expireOverdue() {
    boolean any = false;
    for (Job job;
        (expiry != null || shedder != null) && (job = pending.oldest(this::isOverdue)) != null; ) {
      drop(job, Reason.EXPIRED);
      any = true;
    }
    if (any) {
      dispatch();
    }
    return any;
  }

  private long expireOnTime() {
    try (var _ = dispatcher.lock()) {
      expireOverdue();
      Job next = pending.oldest(_ -> true);
      return next == null ? Alarm.NEVER : untilDeadline(next);
    }
  }

  /** Takes the lock, and shuts the lane down. To stop, it is given a way to drop a job. */
  void shutDown(@Nullable Consumer<Job> drop) {
    try (var _ = dispatcher.lock()) {
      // This counts as a job, so that the lane cannot terminate before its callbacks are queued.
      unfinishedJobs++;
      drain.close();
      stopping |= drop != null;
      for (Job job : pending.list(State.WAITING)) {
        if (stopping || !job.postedFromInside) {
          refuse(job, Reason.CLOSED);
        }
      }
      if (drop != null) {
        Stream.concat(
                dispatcher.workers.ready.toList().stream(), pending.list(State.DELAYED).stream())
            .filter(job -> job.lane == this && job.kind != Kind.CALLBACK && job.task.isDroppable())
            .forEach(drop);
        runningJobs().forEach(Job::interruptIfRunning);
      }
      dispatch();
      jobFinished();
    }
  }

  /** Stops the lane, and returns the dropped tasks that have no other way to hear of it. */
  public List<Runnable> shutdownNow() {
    List<Runnable> unnotified = new ArrayList<>();
    shutDown(
        job -> {
          Runnable work = job.task instanceof ExecutedTask task ? task.ifUnnotified() : null;
          if (work != null && job.needsWorker()) {
            unnotified.add(work);
            withdraw(job, Outcome.CANCELLED);
          } else {
            drop(job, Reason.CLOSED);
          }
        });
    return unnotified;
  }

  private void jobFinished() {
    if (--unfinishedJobs == 0 && drain.isClosed() && !drain.isDrained()) {
      if (timeLimit != null) {
        timeLimit.alarm.stop();
      }
      if (expiry != null) {
        expiry.stop();
      }
      Registry.LANES.remove(listing);
      dispatcher.laneTerminated();
      drain.exit();
    }
  }

  private void checkOpen() {
    if (drain.isClosed() && (stopping || !callerIsInside())) {
      throw closed();
    }
  }

  private LaneRejectedException closed() {
    counts.rejected++;
    return new LaneRejectedException(name(), Reason.CLOSED);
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
