package io.lazyloop.events;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * The future from {@link Raiser#post}, or a stage of it. A handler that waits for it lends the
 * slots that the cascade needs, and is told if the cascade is stuck behind the handler itself.
 */
final class CascadeFuture<T extends @Nullable Object> extends CompletableFuture<T> {
  private final Cascade cascade;

  CascadeFuture(Cascade cascade) {
    this.cascade = cascade;
  }

  @Override
  public <U extends @Nullable Object> CompletableFuture<U> newIncompleteFuture() {
    return new CascadeFuture<>(cascade);
  }

  @Override
  public T get() throws InterruptedException, ExecutionException {
    Delivery handler = waitingHandler();
    if (handler != null) {
      handler.waits.await(cascade, whenDone(), Long.MAX_VALUE);
    }
    return super.get();
  }

  @Override
  public T get(long timeout, TimeUnit unit)
      throws InterruptedException, ExecutionException, TimeoutException {
    Delivery handler = waitingHandler();
    if (handler == null || timeout <= 0) {
      return super.get(timeout, unit);
    }
    handler.waits.await(cascade, whenDone(), unit.toNanos(timeout));
    return super.get(0, unit);
  }

  @Override
  public T join() {
    boolean interrupted = false;
    try {
      for (Delivery handler; (handler = waitingHandler()) != null; ) {
        try {
          handler.waits.await(cascade, whenDone(), Long.MAX_VALUE);
        } catch (InterruptedException deferred) {
          interrupted = true;
        }
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
    return super.join();
  }

  private @Nullable Delivery waitingHandler() {
    return isDone() ? null : Delivery.current();
  }

  private CountDownLatch whenDone() {
    CountDownLatch done = new CountDownLatch(1);
    var _ = whenComplete((_, _) -> done.countDown());
    return done;
  }
}
