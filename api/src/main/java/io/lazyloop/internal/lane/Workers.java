package io.lazyloop.internal.lane;

import static java.util.Objects.requireNonNull;

import io.lazyloop.LaneRejectedException.Reason;
import io.lazyloop.internal.JobQueue;
import io.lazyloop.internal.Task.Outcome;
import io.lazyloop.internal.Threads;
import io.lazyloop.internal.Uncaught;
import io.lazyloop.internal.link.AgentLink;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The virtual threads that run a dispatcher's ready jobs, started only as they are needed. The
 * dispatcher's lock guards all fields.
 *
 * <p>A worker runs jobs one after another and ends when there are none. Nobody tells the lane that
 * a job has blocked. Instead, whenever the lock is released with a job ready, there is a
 * <i>standby</i>: a worker that is runnable and has no job. It is queued behind the running worker,
 * so it gets to run when that one blocks or yields, or when an idle loop steals it.
 *
 * <pre>
 * (new)   -> standby  a job is ready and there are too few standbys
 * standby -> busy     it ran and found a job
 * busy    -> busy     its job ended and another is ready
 * busy    -> standby  its slice is over: it yields to the loop's other threads
 * either  -> (ended)  no job is ready, or its slice is over and there are standbys enough
 * </pre>
 */
final class Workers {
  /** Only the agent can wipe a thread's thread-locals, so without it each job gets a new thread. */
  private static final boolean REUSE_THREADS = AgentLink.present();

  private static final int BUSY_PER_EXTRA_STANDBY = 16;
  private static final int MAX_STANDBYS = 16;

  final JobQueue<Job> ready = new JobQueue<>();

  final JobQueue<JobStack> live = new JobQueue<>();

  private final Dispatcher dispatcher;

  private final Consumer<JobStack> serve = this::serve;

  @SuppressWarnings("UnnecessaryLambda") // Starting a worker then allocates none.
  private final Runnable work = () -> JobStack.runWorker(serve);

  private int standbys;
  private int busy;

  Workers(Dispatcher dispatcher) {
    this.dispatcher = dispatcher;
  }

  void add(Job job) {
    job.state = Job.State.READY;
    ready.add(job);
  }

  /** Counts the missing standbys as present. The caller must {@link #start} them. */
  int reserveStandbys() {
    int missing = wantedStandbys() - standbys;
    if (missing <= 0) {
      return 0;
    }
    standbys += missing;
    return missing;
  }

  /**
   * A single standby adds one thread for each pass over the loop's run queue, which is too slow on
   * a crowded loop. Many busy workers show that jobs block, so then there are more.
   */
  private int wantedStandbys() {
    return REUSE_THREADS
        ? Math.min(ready.size(), Math.min(MAX_STANDBYS, 1 + busy / BUSY_PER_EXTRA_STANDBY))
        : ready.size();
  }

  /** Called without the lock. Returns how many it could not start. */
  int start(int count) {
    int loop = AgentLink.currentLoop();
    int left = count;
    try {
      for (; left > 0; left--) {
        if (loop < 0) {
          Threads.VIRTUAL.newThread(work).start();
        } else {
          AgentLink.startOn(Threads.VIRTUAL.newThread(work), loop);
        }
      }
    } catch (OutOfMemoryError | StackOverflowError failure) {
      // Not thrown: the caller's own job is already accepted or taken. The next unlock tries again.
      Uncaught.report(failure);
    }
    return left;
  }

  void cancelStandbys(int count) {
    standbys -= count;
  }

  private void serve(JobStack stack) {
    Job job;
    try (var _ = dispatcher.lock()) {
      standbys--;
      live.add(stack);
      job = take(stack);
    }
    TimeSlice slice = new TimeSlice();
    while (job != null) {
      job = next(stack, job, run(job, stack), slice);
    }
  }

  @SuppressWarnings("ReferenceEquality") // It must be the very same loader and handler.
  private Outcome run(Job job, JobStack stack) {
    Thread thread = Thread.currentThread();
    if (!job.lane.name().equals(thread.getName())) {
      thread.setName(job.lane.name());
    }
    if (thread.getContextClassLoader() != job.lane.settings.classLoader()) {
      thread.setContextClassLoader(job.lane.settings.classLoader());
    }
    Outcome outcome = Outcome.FAILED;
    try {
      outcome = job.task.execute();
      if (job.task.hasResult()) {
        deliver(job, outcome, stack);
      }
    } catch (Throwable failure) {
      Uncaught.report(failure);
    }
    closeLeaked(stack);
    AgentLink.resetThread();
    if (thread.getUncaughtExceptionHandler() != thread.getThreadGroup()) {
      thread.setUncaughtExceptionHandler(null);
    }
    return outcome;
  }

  /**
   * Ends a job before its future completes. So whoever sees the result finds room, and dependent
   * stages get neither the job's slots nor its interrupt.
   */
  private void deliver(Job job, Outcome outcome, JobStack stack) {
    closeLeaked(stack);
    try (var _ = dispatcher.lock()) {
      job.lane.end(job, outcome);
    }
    Thread.interrupted();
    if (job.timedOut) {
      requireNonNull(job.lane.timeLimit).failFuture(job);
    }
    job.task.deliver();
  }

  private static void closeLeaked(JobStack stack) {
    if (stack.entered != null) {
      JobStack.closeLeaked();
    }
  }

  /** Ends one job and takes the next, in the usual case under a single hold of the lock. */
  @SuppressWarnings("ThreadPriorityCheck") // A virtual thread yields to the tail of its loop.
  private @Nullable Job next(JobStack stack, Job done, Outcome outcome, TimeSlice slice) {
    boolean sliceIsOver = REUSE_THREADS && slice.isOver();
    try (var _ = dispatcher.lock()) {
      busy--;
      done.lane.finish(done, outcome);
      if (!REUSE_THREADS || (sliceIsOver && standbys > wantedStandbys())) {
        live.remove(stack);
        return null;
      }
      if (sliceIsOver && ready.size() > 0) {
        standbys++;
        dispatcher.withoutLock(Thread::yield);
        standbys--;
      }
      return take(stack);
    }
  }

  private @Nullable Job take(JobStack stack) {
    Job job = ready.first();
    while (job != null && job.kind == Job.Kind.TASK && job.lane.expiry.isOverdue(job)) {
      job.lane.drop(job, Reason.EXPIRED);
      job.lane.dispatch();
      job = ready.first();
    }
    stack.task = job;
    if (job == null) {
      live.remove(stack);
    } else {
      ready.remove(job);
      // Lanes interrupt only a RUNNING job's thread. So whatever is pending now was meant for an
      // earlier job, and whatever comes later is meant for this one.
      Thread.interrupted();
      job.thread = Thread.currentThread();
      job.lane.begin(job);
      busy++;
    }
    return job;
  }
}
