package io.lazyloop.internal.lane;

import io.lazyloop.internal.JobQueue;
import io.lazyloop.internal.Task.Outcome;
import io.lazyloop.internal.Uncaught;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The jobs that one thread is inside, in any lane: a worker's task, and the calls of {@code enter}
 * nested in it. Only that thread changes it, and others read only a worker's task.
 */
public final class JobStack extends JobQueue.Entry<JobStack> {
  /** A thread-local would not do, because those are cleared between tasks. */
  private static final Map<Long, JobStack> BY_THREAD = new ConcurrentHashMap<>();

  /** A worker keeps its stack, and puts each task here in turn, under its dispatcher's lock. */
  @Nullable Job task;

  /** The innermost of the jobs that entered. */
  @Nullable Job entered;

  private JobStack() {}

  static JobStack open() {
    return BY_THREAD.computeIfAbsent(Thread.currentThread().threadId(), _ -> new JobStack());
  }

  private @Nullable Job innermost() {
    return entered != null ? entered : task;
  }

  static void discard() {
    BY_THREAD.remove(Thread.currentThread().threadId());
  }

  static void push(Job job) {
    JobStack stack = open();
    job.outer = stack.innermost();
    stack.entered = job;
  }

  /** Slots need not be closed in order. */
  static void remove(Job job) {
    Job inner = find(other -> job.equals(other.outer));
    if (inner != null) {
      inner.outer = job.outer;
    } else if (job.outer != null) {
      open().entered = job.outer.kind == Job.Kind.INLINE ? job.outer : null;
    } else {
      discard();
    }
  }

  /** The caller's innermost job that passes the test. */
  static @Nullable Job find(Predicate<Job> test) {
    JobStack stack = BY_THREAD.get(Thread.currentThread().threadId());
    Job job = stack == null ? null : stack.innermost();
    while (job != null && !test.test(job)) {
      job = job.outer;
    }
    return job;
  }

  /**
   * Closes the slots that the caller's task has left open. Nobody else could, and the thread's next
   * task would pass as their holder.
   */
  public static void closeLeaked() {
    for (Job job; (job = find(open -> open.kind == Job.Kind.INLINE)) != null; ) {
      job.lane.leave(job, Outcome.FAILED);
      Uncaught.report(
          new IllegalStateException(
              "lane " + job.lane.name() + ": a task ended without closing its slot"));
    }
  }
}
