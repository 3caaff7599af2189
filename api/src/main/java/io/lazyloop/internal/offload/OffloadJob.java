package io.lazyloop.internal.offload;

import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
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
        default -> throw new CancellationException("the offload pool was closed");
      };
    }
  }

  /** A job whose poster holds a future. */
  public static final class Submitted<T extends @Nullable Object> extends OffloadJob<T> {
    public final CompletableFuture<T> future;

    @SuppressWarnings("FutureReturnValueIgnored") // Withdrawing cannot fail.
    public Submitted(Callable<T> body, OffloadWorkers workers) {
      super(body);
      future =
          new CompletableFuture<>() {
            @Override
            public boolean cancel(boolean mayInterruptIfRunning) {
              workers.withdraw(Submitted.this, mayInterruptIfRunning);
              return super.cancel(mayInterruptIfRunning);
            }
          };
      // A future that was completed from outside, as by orTimeout, has no use for its job.
      future.whenComplete((value, failure) -> workers.withdraw(this, true));
    }

    @Override
    void notifyPoster() {
      switch (state()) {
        case SUCCESS -> future.complete(resultNow());
        case FAILED -> future.completeExceptionally(exceptionNow());
        default -> future.cancel(false);
      }
    }
  }
}
