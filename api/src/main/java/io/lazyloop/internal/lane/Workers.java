package io.lazyloop.internal.lane;

import io.lazyloop.internal.OpenSlots;
import io.lazyloop.internal.TaskFuture;
import io.lazyloop.internal.Uncaught;
import io.lazyloop.internal.lane.Job.Outcome;
import io.lazyloop.internal.link.AgentLink;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadFactory;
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

  private static final ThreadFactory THREADS =
      Thread.ofVirtual().inheritInheritableThreadLocals(false).factory();

  private static final int BUSY_PER_EXTRA_STANDBY = 16;
  private static final int MAX_STANDBYS = 16;

  private final Dispatcher dispatcher;
  private final JobList ready = new JobList();
  private final Runnable work = this::work;
  private int standbys;
  private int busy;

  Workers(Dispatcher dispatcher) {
    this.dispatcher = dispatcher;
  }

  static Thread newThread(Runnable body) {
    return THREADS.newThread(body);
  }

  void add(Job job) {
    job.state = Job.State.READY;
    ready.add(job);
  }

  void remove(Job job) {
    ready.remove(job);
  }

  List<Job> readyJobsOf(LaneCore lane) {
    List<Job> jobs = new ArrayList<>();
    ready.copyTo(jobs);
    jobs.removeIf(job -> job.lane != lane);
    return jobs;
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

  /** Called without the lock. Returns how many it started. */
  int start(int count) {
    int loop = AgentLink.currentLoop();
    int started = 0;
    try {
      for (; started < count; started++) {
        if (loop < 0) {
          newThread(work).start();
        } else {
          AgentLink.startOn(newThread(work), loop);
        }
      }
    } catch (OutOfMemoryError | StackOverflowError failure) {
      // Not thrown: the caller's own job is already accepted or taken. The next unlock tries again.
      Uncaught.report(failure);
    }
    return started;
  }

  void cancelStandbys(int count) {
    standbys -= count;
  }

  private void work() {
    JobStacks.Frame frame;
    Job job;
    dispatcher.lock();
    try {
      standbys--;
      frame = dispatcher.jobStacks.push();
      job = takeOrExit(frame);
    } finally {
      dispatcher.unlock();
    }
    TimeSlice slice = new TimeSlice();
    while (job != null) {
      job = next(frame, job, run(job), slice);
    }
  }

  @SuppressWarnings("ReferenceEquality") // It must be the very same loader and handler.
  private static Outcome run(Job job) {
    Thread thread = Thread.currentThread();
    if (!job.lane.name().equals(thread.getName())) {
      thread.setName(job.lane.name());
    }
    if (thread.getContextClassLoader() != job.lane.classLoader) {
      thread.setContextClassLoader(job.lane.classLoader);
    }
    try {
      return runBody(job);
    } catch (Throwable failure) {
      Uncaught.report(failure);
      job.failFuture(failure); // The decorator may have thrown before it ran the task.
      return Outcome.FAILED;
    } finally {
      OpenSlots.closeLeaked();
      AgentLink.resetThread();
      if (thread.getUncaughtExceptionHandler() != thread.getThreadGroup()) {
        thread.setUncaughtExceptionHandler(null);
      }
    }
  }

  /** A task with a future of its own always returns, so only that future tells how it ended. */
  private static Outcome runBody(Job job) {
    TaskFuture future = job.future;
    boolean cancelled = future != null && future.isDone();
    job.body.run();
    if (cancelled) {
      return Outcome.CANCELLED;
    }
    return future != null && future.hasFailed() ? Outcome.FAILED : Outcome.COMPLETED;
  }

  /** Ends one job and takes the next, in the usual case under a single hold of the lock. */
  private @Nullable Job next(JobStacks.Frame frame, Job done, Outcome outcome, TimeSlice slice) {
    boolean sliceIsOver = REUSE_THREADS && slice.isOver();
    dispatcher.lock();
    try {
      busy--;
      frame.job = null;
      done.lane.finish(done, outcome);
      if (!REUSE_THREADS || (sliceIsOver && standbys > wantedStandbys())) {
        dispatcher.jobStacks.remove(frame);
        return null;
      }
      if (sliceIsOver && ready.size() > 0) {
        standBy();
      }
      return takeOrExit(frame);
    } finally {
      dispatcher.unlock();
    }
  }

  @SuppressWarnings("ThreadPriorityCheck") // A virtual thread yields to the tail of its loop.
  private void standBy() {
    standbys++;
    try {
      dispatcher.unlock();
      Thread.yield();
    } finally {
      dispatcher.lock();
      standbys--;
    }
  }

  private @Nullable Job takeOrExit(JobStacks.Frame frame) {
    for (Job job; (job = ready.first()) != null; ) {
      if (job.lane.expireIfLate(job)) {
        continue;
      }
      ready.remove(job);
      // Lanes interrupt only under the lock, and only a RUNNING job's thread. So whatever is
      // pending now was meant for an earlier job, and whatever comes later is meant for this one.
      Thread.interrupted();
      if (!job.isDroppable() && job.lane.lifecycle.isStopping()) {
        Thread.currentThread().interrupt();
      }
      if (job.lane.timeLimit != null && job.kind == Job.Kind.TASK) {
        job.lane.timeLimit.watch(job);
      }
      job.state = Job.State.RUNNING;
      job.thread = Thread.currentThread();
      frame.job = job;
      busy++;
      return job;
    }
    dispatcher.jobStacks.remove(frame);
    return null;
  }
}
