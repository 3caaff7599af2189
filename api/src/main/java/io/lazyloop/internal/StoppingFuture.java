package io.lazyloop.internal;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A future that stops its work when anyone else completes it, whether by {@code cancel}, {@code
 * orTimeout} or any other method. The work itself completes it with {@link #settle}.
 *
 * <p>The work is stopped first, so that whoever sees the future done also finds its place free. The
 * future is marked as abandoned before that, so that the failure which an interrupt causes cannot
 * overtake the outcome that asked for the interrupt.
 */
public abstract class StoppingFuture<T extends @Nullable Object> extends CompletableFuture<T> {
  @SuppressWarnings("rawtypes") // A class literal has no type arguments.
  private static final AtomicIntegerFieldUpdater<StoppingFuture> ABANDONED =
      AtomicIntegerFieldUpdater.newUpdater(StoppingFuture.class, "abandoned");

  /** Set to 1 by the first thread that completes this from outside. */
  private volatile int abandoned;

  /**
   * Withdraws the work if it has not started. It is called at most once, because a second interrupt
   * would hit the work's clean-up.
   */
  protected abstract void stopWork(boolean interruptIfRunning);

  /** Gives the work's result, and returns false if another outcome came first. */
  public final boolean settle(T result) {
    return abandoned == 0 && super.complete(result);
  }

  /** Gives the work's failure, unless another outcome came first. */
  public final void settleExceptionally(Throwable failure) {
    if (abandoned == 0) {
      super.completeExceptionally(failure);
    }
  }

  protected final boolean isAbandoned() {
    return abandoned != 0;
  }

  private void abandon(boolean interruptIfRunning) {
    if (!isDone() && ABANDONED.compareAndSet(this, 0, 1)) {
      stopWork(interruptIfRunning);
    }
  }

  @Override
  public final boolean cancel(boolean mayInterruptIfRunning) {
    abandon(mayInterruptIfRunning);
    return super.cancel(mayInterruptIfRunning);
  }

  @Override
  public final boolean complete(T value) {
    abandon(true);
    return super.complete(value);
  }

  @Override
  public final boolean completeExceptionally(Throwable failure) {
    requireNonNull(failure, "failure");
    abandon(true);
    return super.completeExceptionally(failure);
  }

  @Override
  public final void obtrudeValue(T value) {
    abandon(true);
    super.obtrudeValue(value);
  }

  @Override
  public final void obtrudeException(Throwable failure) {
    requireNonNull(failure, "failure");
    abandon(true);
    super.obtrudeException(failure);
  }

  /** The JDK's version stores the supplier's outcome without calling {@link #complete}. */
  @Override
  public final CompletableFuture<T> completeAsync(
      Supplier<? extends T> supplier, Executor executor) {
    requireNonNull(supplier, "supplier");
    return super.completeAsync(
        () -> {
          try {
            return supplier.get();
          } finally {
            abandon(true);
          }
        },
        executor);
  }
}
