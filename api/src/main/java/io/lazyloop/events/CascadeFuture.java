package io.lazyloop.events;

import io.lazyloop.internal.Signal;
import io.lazyloop.internal.lane.Loan;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * The future from {@link Raiser#post}, or a stage of it. The events that it stands for need slots
 * too, so enough waiting handlers would stop the application for good. Hence a handler that waits
 * for it lends its slots, and is told if the cascade is stuck behind the handler itself.
 */
final class CascadeFuture<T extends @Nullable Object> extends CompletableFuture<T> {
  /** A cascade grows while it is awaited, so a wait is looked at again, ever less often. */
  private static final long FIRST_LOOK_NANOS = 1_000_000;

  private static final long LAST_LOOK_NANOS = 64_000_000;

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
    awaitAsHandler(Long.MAX_VALUE);
    return super.get();
  }

  @Override
  public T get(long timeout, TimeUnit unit)
      throws InterruptedException, ExecutionException, TimeoutException {
    boolean waited = timeout > 0 && awaitAsHandler(unit.toNanos(timeout));
    if (waited && !isDone() && Thread.interrupted()) {
      throw new InterruptedException();
    }
    return super.get(waited ? 0 : timeout, unit);
  }

  @Override
  public T join() {
    boolean interrupted = false;
    try {
      while (awaitAsHandler(Long.MAX_VALUE)) {
        interrupted |= Thread.interrupted();
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
    return super.join();
  }

  /**
   * If the caller is a handler, waits until done, the timeout or an interrupt, and returns true.
   */
  private boolean awaitAsHandler(long nanos) {
    Delivery handler = Delivery.current();
    if (handler == null || isDone()) {
      return false;
    }
    Signal done = new Signal();
    var _ = whenComplete((_, _) -> done.give());
    Loan loan = new Loan(handler.queue.gate().lane());
    handler.queue.waiters().incrementAndGet();
    handler.awaitedForGood = nanos == Long.MAX_VALUE ? cascade : null;
    try {
      long start = System.nanoTime();
      for (long pause = FIRST_LOOK_NANOS; ; pause = Math.min(2 * pause, LAST_LOOK_NANOS)) {
        loan.lend(handler.job, mayNeedSlotOf(handler));
        long left = nanos - (System.nanoTime() - start);
        if (done.await(Math.min(pause, left))
            || left <= pause
            || Thread.currentThread().isInterrupted()) {
          return true;
        }
      }
    } finally {
      handler.awaitedForGood = null;
      handler.queue.waiters().decrementAndGet();
      loan.end();
    }
  }

  /**
   * A type none of whose handlers waits frees its slots by itself, and so needs no other type's.
   */
  private boolean mayNeedSlotOf(Delivery handler) {
    boolean needed = false;
    for (Delivery event : cascade.neededEvents()) {
      if (event.session.equals(handler.session) && !handler.handled) {
        throw new IllegalStateException(
            handler + " waits for an event of its own session, which cannot start before it ends");
      }
      Delivery ahead = event.session.current;
      needed |=
          event.queue.waiters().get() > 0 || (ahead != null && ahead.queue.waiters().get() > 0);
    }
    return needed;
  }
}
