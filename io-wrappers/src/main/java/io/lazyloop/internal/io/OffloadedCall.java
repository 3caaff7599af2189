package io.lazyloop.internal.io;

import io.lazyloop.OffloadPool;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.function.Supplier;

/**
 * A blocking call that a pool's worker makes for a green thread. The wait for it always ends. If
 * the call is not made, or throws, it leaves no result and the thread makes it again in place. So
 * it must be safe to repeat.
 *
 * <p>The first of three to claim the call decides how it ends:
 *
 * <pre>
 * claimed by          when                                 it then
 * a worker            it takes the job                     makes the call, and completes it
 * the job's future    the job has ended without running    completes it
 * the green thread    the pool throws, or it is pinned     goes on, as no worker will touch it
 * </pre>
 */
public abstract class OffloadedCall extends Completion {
  private static final AtomicIntegerFieldUpdater<OffloadedCall> CLAIMED =
      AtomicIntegerFieldUpdater.newUpdater(OffloadedCall.class, "claimed");

  @SuppressWarnings("unused") // through CLAIMED
  private volatile int claimed;

  /** Makes the call on a worker, and stores its result. */
  protected abstract void call();

  /**
   * Returns whether the thread must wait for the call, which it has prepared. The pool is asked for
   * here, because a full heap can keep it from being built.
   */
  protected final boolean offerTo(Supplier<OffloadPool> pool) {
    try {
      var _ = pool.get().submit(this::runOnWorker).whenComplete((_, _) -> endIfNeverRun());
      return true;
    } catch (RuntimeException | VirtualMachineError | LinkageError refused) {
      return !claim(); // The pool may have taken the job before it threw.
    }
  }

  /** Waits unmounted. A pinned thread gains nothing by that, and takes the call back if it can. */
  protected final void awaitWorker() {
    if (!tryAwait() && !claim()) {
      await();
    }
  }

  /** Completes the call itself, as the pool needs memory to end a future. */
  final boolean runOnWorker() {
    if (!claim()) {
      return false;
    }
    try {
      call();
      return true;
    } finally {
      complete();
    }
  }

  private void endIfNeverRun() {
    if (claim()) {
      complete();
    }
  }

  final boolean claim() {
    return CLAIMED.compareAndSet(this, 0, 1);
  }
}
