package io.lazyloop.internal.offload;

import io.lazyloop.internal.StoppingFuture;
import io.lazyloop.internal.TaskFuture;
import io.lazyloop.internal.Uncaught;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A job on its way through an offload pool. {@link FutureTask} keeps its outcome, and sees to it
 * that a cancelling interrupt lands before {@code run} returns, never in the worker's next job.
 *
 * <p>A job has one owner at a time: its poster, a queue or a worker. Whoever takes it out of a
 * queue owns it, and the last owner calls {@link #notifyPoster} once, unless that is the poster.
 */
public abstract sealed class OffloadJob<T extends @Nullable Object> extends FutureTask<T> {
  /** The queue that last took this job. Written by the owner before it adds the job there. */
  volatile @Nullable OffloadQueue queue;

  /** Set by whoever cancels with an interrupt, before the interrupt is sent. */
  private volatile boolean cancelledByInterrupt;

  private OffloadJob(Callable<T> body) {
    super(body);
  }

  @Override
  public final boolean cancel(boolean mayInterruptIfRunning) {
    if (mayInterruptIfRunning && !isDone()) {
      cancelledByInterrupt = true;
    }
    return super.cancel(mayInterruptIfRunning);
  }

  final boolean isCancelledByInterrupt() {
    return cancelledByInterrupt;
  }

  /** Ends a job that never ran. */
  final void fail(Throwable cause) {
    setException(cause);
  }

  /**
   * Whether the job must run even if it is cancelled, because nothing else would tell its caller.
   */
  boolean mustRun() {
    return false;
  }

  /** Runs the job, unless it was cancelled and need not run. */
  void runOnWorker() {
    run();
  }

  /** Tells the poster of the outcome. The job is not running, and never will be again. */
  abstract void notifyPoster();

  /** A job whose poster parks until it has ended. */
  public static final class Awaited<T extends @Nullable Object> extends OffloadJob<T> {
    private final Thread caller = Thread.currentThread();

    /** Written by the last owner. Unlike {@code isDone}, false while a cancelled job still runs. */
    private volatile boolean ended;

    public Awaited(Callable<T> body) {
      super(body);
    }

    @Override
    void notifyPoster() {
      ended = true;
      LockSupport.unpark(caller);
    }

    /** Returns false if the time ran out or the caller was interrupted, whose status stays set. */
    public boolean await(long timeoutNanos) {
      long start = System.nanoTime();
      while (!ended) {
        long leftNanos = timeoutNanos - (System.nanoTime() - start);
        if (leftNanos <= 0 || caller.isInterrupted()) {
          return false;
        }
        if (timeoutNanos == Long.MAX_VALUE) {
          LockSupport.park(this);
        } else {
          LockSupport.parkNanos(this, leftNanos);
        }
      }
      return true;
    }

    public void awaitUninterruptibly() {
      boolean interrupted = false;
      while (!await(Long.MAX_VALUE)) {
        interrupted |= Thread.interrupted();
      }
      if (interrupted) {
        caller.interrupt();
      }
      // This stands in for calls that never park, so it must not swallow an unpark that was meant
      // for the caller's next park. A virtual thread's sleep leaves a permit for the same reason.
      LockSupport.unpark(caller);
    }

    /** The result of a job that has ended, or the very exception that it threw. */
    @SuppressWarnings("unchecked") // The body throws X or something unchecked, and X is erased.
    public <X extends Throwable> T outcome() throws X {
      return switch (state()) {
        case SUCCESS -> resultNow();
        case FAILED -> throw (X) exceptionNow();
        default -> throw closed();
      };
    }
  }

  /** A job whose poster holds a future. */
  public static final class Submitted<T extends @Nullable Object> extends OffloadJob<T> {
    public final StoppingFuture<T> future;

    public Submitted(Callable<T> body, OffloadWorkers workers) {
      super(body);
      future =
          new StoppingFuture<>() {
            @Override
            protected void stopWork(boolean interruptIfRunning) {
              workers.withdraw(Submitted.this, interruptIfRunning);
            }
          };
    }

    @Override
    void notifyPoster() {
      switch (state()) {
        case SUCCESS -> future.settle(resultNow());
        case FAILED -> future.settleExceptionally(exceptionNow());
        default -> future.settleExceptionally(closed());
      }
    }
  }

  /** A task that was given to {@code execute}. Its poster may hold a future of its own making. */
  public static final class Executed extends OffloadJob<Boolean> {
    private final Execution execution;

    /** The body is the task in the pool's decorator. */
    public Executed(Runnable task, Runnable body) {
      this(new Execution(body, TaskFuture.of(task)));
    }

    private Executed(Execution execution) {
      super(execution);
      this.execution = execution;
    }

    /** Frees the job's place if somebody else completes its future first. */
    public void withdrawWhenFutureIsDone(OffloadWorkers workers) {
      if (execution.future != null) {
        execution.future.whenDone(
            () -> {
              if (!execution.started) {
                workers.withdraw(this, false);
              }
            });
      }
    }

    @Override
    protected void set(Boolean succeeded) {
      if (succeeded) {
        super.set(true);
      } else {
        setException(new IllegalStateException("the task failed, and its poster has been told"));
      }
    }

    @Override
    boolean mustRun() {
      return execution.future != null && !execution.future.isReachable();
    }

    @Override
    void runOnWorker() {
      run();
      if (mustRun() && !execution.started) {
        Thread.currentThread().interrupt();
        execution.call();
      }
    }

    @Override
    void notifyPoster() {
      if (execution.started) {
        return;
      }
      Throwable why = isCancelled() ? closed() : exceptionNow();
      if (execution.future != null && execution.future.isReachable()) {
        execution.future.fail(why);
      } else {
        Uncaught.report(why);
      }
    }
  }

  /** Runs an executed task, reports what it throws, and returns whether it succeeded. */
  private static final class Execution implements Callable<Boolean> {
    private final Runnable body;
    final @Nullable TaskFuture future;

    /** Written by the worker. */
    volatile boolean started;

    Execution(Runnable body, @Nullable TaskFuture future) {
      this.body = body;
      this.future = future;
    }

    @Override
    public Boolean call() {
      started = true;
      try {
        body.run();
        return future == null || !future.hasFailed();
      } catch (Throwable failure) {
        Uncaught.report(failure);
        if (future != null) {
          future.fail(failure); // The decorator may have thrown before it ran the task.
        }
        return false;
      }
    }
  }

  private static CancellationException closed() {
    return new CancellationException("the offload pool was closed");
  }
}
