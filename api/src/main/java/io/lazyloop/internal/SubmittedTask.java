package io.lazyloop.internal;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A task with a result, and its future. It stops its work when anyone else completes it, whether by
 * {@code cancel}, {@code orTimeout} or any other method.
 *
 * <p>The work is stopped first, so that whoever sees the future done also finds its place free. The
 * future is marked as abandoned before that, so that the failure which an interrupt causes cannot
 * overtake the outcome that asked for the interrupt.
 */
public class SubmittedTask<T extends @Nullable Object> extends CompletableFuture<T>
    implements Task {
  /** The task's place in a lane or a pool. */
  public interface Place {
    /** Withdraws the work if it has not started, or else may interrupt it. */
    void cancel(boolean interruptIfRunning);
  }

  @SuppressWarnings("rawtypes") // A class literal has no type arguments.
  private static final AtomicIntegerFieldUpdater<SubmittedTask> ABANDONED =
      AtomicIntegerFieldUpdater.newUpdater(SubmittedTask.class, "abandoned");

  /** Set to 1 by the first thread that completes this from outside. */
  private volatile int abandoned;

  /** Written by the poster, before anyone else has the future. */
  private @Nullable Place place;

  // All written by the thread that runs or drops it. The future does not retain the body.
  private @Nullable Runnable body;
  private @Nullable T value;
  private @Nullable Throwable failure;

  /** Makes a future with no work, for {@link #settle} to complete. */
  public SubmittedTask() {}

  @SuppressWarnings("this-escape") // The decorator only wraps the call.
  public SubmittedTask(Callable<T> work, @Nullable UnaryOperator<Runnable> decorator) {
    requireNonNull(work, "task");
    Runnable call =
        () -> {
          try {
            value = work.call();
          } catch (Throwable thrown) {
            failure = thrown;
          }
        };
    body = decorator == null ? call : Task.decorate(decorator, call, () -> {});
  }

  public <P extends Place> P placeAt(P place) {
    this.place = place;
    return place;
  }

  @Override
  public Outcome execute() {
    Runnable call = body;
    body = null;
    if (call == null || abandoned != 0) {
      return Outcome.CANCELLED;
    }
    try {
      call.run();
    } catch (Throwable fromDecorator) {
      failure = fromDecorator;
    }
    return failure == null ? Outcome.COMPLETED : Outcome.FAILED;
  }

  @Override
  public boolean hasResult() {
    return true;
  }

  @Override
  public void deliver() {
    if (failure == null) {
      settle(value);
    } else {
      fail(failure);
    }
  }

  @Override
  public void drop(Throwable why) {
    body = null;
    failure = why;
    fail(why);
  }

  @Override
  public void fail(Throwable why) {
    if (abandoned == 0) {
      super.completeExceptionally(why);
    }
  }

  /** Gives the result, and returns false if another outcome came first. */
  @SuppressWarnings("NullAway") // It is null only if the work returned null.
  public boolean settle(@Nullable T result) {
    return abandoned == 0 && super.complete(result);
  }

  /** The result of a task that has ended, or the very exception that it threw. */
  @SuppressWarnings({"unchecked", "NullAway"}) // X is erased, so anything passes as it is.
  public <X extends Throwable> T outcome() throws X {
    if (failure != null) {
      throw (X) failure;
    }
    return value;
  }

  /** Only the first call counts, because a second interrupt would hit the work's clean-up. */
  private void abandon(boolean interruptIfRunning) {
    if (!isDone() && ABANDONED.compareAndSet(this, 0, 1) && place != null) {
      place.cancel(interruptIfRunning);
    }
  }

  @Override
  public boolean cancel(boolean mayInterruptIfRunning) {
    abandon(mayInterruptIfRunning);
    return super.cancel(mayInterruptIfRunning);
  }

  @Override
  public boolean complete(T value) {
    abandon(true);
    return super.complete(value);
  }

  @Override
  public boolean completeExceptionally(Throwable failure) {
    requireNonNull(failure, "failure");
    abandon(true);
    return super.completeExceptionally(failure);
  }

  @Override
  public void obtrudeValue(T value) {
    abandon(true);
    super.obtrudeValue(value);
  }

  @Override
  public void obtrudeException(Throwable failure) {
    requireNonNull(failure, "failure");
    abandon(true);
    super.obtrudeException(failure);
  }

  /** The JDK's version stores the supplier's outcome without calling {@link #complete}. */
  @Override
  public CompletableFuture<T> completeAsync(Supplier<? extends T> supplier, Executor executor) {
    requireNonNull(supplier, "supplier");
    Supplier<T> abandoning =
        () -> {
          try {
            return supplier.get();
          } finally {
            abandon(true);
          }
        };
    return super.completeAsync(abandoning, executor);
  }
}
