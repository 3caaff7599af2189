package io.lazyloop.internal.lane;

import static java.util.Objects.requireNonNull;

import io.lazyloop.internal.JobQueue;
import io.lazyloop.internal.Task.Outcome;
import io.lazyloop.internal.Uncaught;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The jobs that one thread is inside, in any lane: a worker's task, and the calls of {@code enter}
 * nested in it. Only that thread changes it, and others read only a worker's task.
 */
public final class JobStack extends JobQueue.Entry<JobStack> {
  /** A thread-local would not do, because those are cleared between tasks. */
  private static final ScopedValue<JobStack> OF_WORKER = ScopedValue.newInstance();

  /** The stacks of other threads, while they have entered a lane. */
  private static final Map<Long, JobStack> BY_THREAD = new ConcurrentHashMap<>();

  /** A worker keeps its stack, and puts each task here in turn, under its dispatcher's lock. */
  @Nullable Job task;

  /** The innermost of the jobs that entered. */
  @Nullable Job entered;

  private final Thread owner = Thread.currentThread();

  private JobStack() {}

  static void runWorker(Consumer<JobStack> worker) {
    JobStack stack = new JobStack();
    ScopedValue.where(OF_WORKER, stack).run(() -> worker.accept(stack));
  }

  /** The threads that a task forks inherit its scoped values, but not its slot. */
  private static @Nullable JobStack ofCaller() {
    Thread caller = Thread.currentThread();
    boolean isWorker = OF_WORKER.isBound() && OF_WORKER.get().owner.equals(caller);
    return isWorker ? OF_WORKER.get() : BY_THREAD.get(caller.threadId());
  }

  private @Nullable Job innermost() {
    return entered != null ? entered : task;
  }

  static Job push(Job job) {
    JobStack stack = ofCaller();
    if (stack == null) {
      stack = new JobStack();
      BY_THREAD.put(stack.owner.threadId(), stack);
    }
    job.outer = stack.innermost();
    stack.entered = job;
    return job;
  }

  /** Slots need not be closed in order. */
  static void remove(Job job) {
    Job inner = find(other -> job.equals(other.outer));
    if (inner != null) {
      inner.outer = job.outer;
    } else if (job.outer != null) {
      requireNonNull(ofCaller()).entered = job.outer.kind == Job.Kind.INLINE ? job.outer : null;
    } else {
      BY_THREAD.remove(Thread.currentThread().threadId());
    }
  }

  /** The caller's innermost job that passes the test. */
  static @Nullable Job find(Predicate<Job> test) {
    JobStack stack = ofCaller();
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
      job.leave(Outcome.FAILED);
      Uncaught.report(
          new IllegalStateException(
              "lane " + job.lane.name() + ": a task ended without closing its slot"));
    }
  }
}
