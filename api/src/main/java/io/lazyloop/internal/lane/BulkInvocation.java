package io.lazyloop.internal.lane;

import io.lazyloop.internal.Checks;
import io.lazyloop.internal.Signal;
import io.lazyloop.internal.SubmittedTask;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * One call of {@code invokeAll} or {@code invokeAny}. The JDK's versions will not do: they fail on
 * a full lane, and its {@code invokeAny} waits for ever for a task that has expired.
 */
public final class BulkInvocation<T> {
  private final Gate gate;
  private final List<SubmittedTask<T>> futures = new ArrayList<>();
  private final long startNanos = System.nanoTime();
  private final long timeoutNanos;

  /** The goal ends this wait, be it for room or not. The caller sets it, then looks at the goal. */
  private volatile Signal currentWait = new Signal();

  public BulkInvocation(Gate gate, Collection<? extends Callable<T>> tasks, long nanos) {
    this.gate = gate;
    timeoutNanos = Math.max(0, nanos);
    tasks.forEach(task -> futures.add(gate.newFuture(task)));
  }

  public List<Future<T>> all() throws InterruptedException {
    runUntil(CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new)));
    return new ArrayList<>(futures);
  }

  /** The first success, or else the last failure; not done if the time ran out. */
  public Future<T> any() throws InterruptedException {
    if (futures.isEmpty()) {
      throw new IllegalArgumentException("invokeAny needs at least one task");
    }
    CompletableFuture<T> first = new CompletableFuture<>();
    AtomicInteger unfailed = new AtomicInteger(futures.size());
    for (SubmittedTask<T> future : futures) {
      var _ =
          future.whenComplete(
              (result, failure) -> {
                if (failure == null) {
                  first.complete(result);
                } else if (unfailed.decrementAndGet() == 0) {
                  // Wrapped, or a task's own CancellationException would look like ours.
                  first.completeExceptionally(new CompletionException(failure));
                }
              });
    }
    return runUntil(first) ? first : new CompletableFuture<>();
  }

  /**
   * Posts and waits until the goal is done or the time is up, then cancels what is left. The caller
   * asks for its slots back only after that, since the tasks that it cancels may hold them.
   */
  private boolean runUntil(CompletableFuture<?> goal) throws InterruptedException {
    var _ = goal.whenComplete((_, _) -> currentWait.give());
    Loan loan = Loan.begin(gate.lane());
    try {
      for (SubmittedTask<T> future : futures) {
        Job job = gate.jobOf(future);
        job.turn = currentWait = new Signal();
        if (goal.isDone() || nanosLeft() <= 0 || !gate.post(job, nanosLeft())) {
          return goal.isDone();
        }
      }
      currentWait = new Signal();
      if (!goal.isDone() && !currentWait.await(nanosLeft())) {
        Checks.notInterrupted();
      }
      return goal.isDone();
    } finally {
      // Cancel in reverse order, so that a slot freed here does not start a task that is about to
      // be cancelled.
      futures.reversed().forEach(future -> future.cancel(true));
      loan.end();
    }
  }

  private long nanosLeft() {
    return timeoutNanos - (timeoutNanos == Long.MAX_VALUE ? 0 : System.nanoTime() - startNanos);
  }
}
