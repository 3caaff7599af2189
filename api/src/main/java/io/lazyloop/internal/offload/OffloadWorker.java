package io.lazyloop.internal.offload;

import io.lazyloop.internal.OpenSlots;
import io.lazyloop.internal.ThreadGroups;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * One worker of an offload pool. It has a queue, and a platform thread while there is work.
 *
 * <pre>
 * STOPPED -> BUSY, a job   a poster, who then starts the thread
 * IDLE    -> BUSY, a job   a poster, who then unparks the thread
 * a job   -> BUSY          the thread, taking what it was handed
 * BUSY    -> IDLE          the thread, having found no job
 * IDLE    -> BUSY          the thread, having found one on its second look
 * IDLE    -> STOPPED       the thread: idle for too long, over the limit, or the pool has closed
 * BUSY, a job -> STOPPED   the poster who could not start the thread
 * </pre>
 */
final class OffloadWorker {
  private enum State {
    STOPPED,
    IDLE,
    BUSY
  }

  /** Every so many jobs a worker looks at a neighbour's queue before its own. */
  private static final int NEIGHBOUR_INTERVAL = 4;

  final int index;
  final OffloadQueue queue = new OffloadQueue();
  private final OffloadWorkers pool;

  /** A {@link State}, or the job handed over. See the table for who writes it. */
  private final AtomicReference<Object> state = new AtomicReference<>(State.STOPPED);

  /** Written by each new thread, before it can become idle. */
  private volatile @Nullable Thread thread;

  /** Written by the thread. */
  private volatile @Nullable OffloadJob<?> running;

  /** Touched by the thread alone. */
  private long polls;

  /** The timed jobs that run inside the running one. Touched by the thread alone. */
  private final Deque<OffloadJob<?>> inPlace = new ArrayDeque<>(0);

  OffloadWorker(OffloadWorkers pool, int index) {
    this.pool = pool;
    this.index = index;
  }

  /** Wakes the thread if it is idle, with a job, or with none to have it look at the queues. */
  boolean wake(@Nullable OffloadJob<?> job) {
    if (!claim(State.IDLE, job)) {
      return false;
    }
    unpark();
    return true;
  }

  /** Claims this worker if it has no thread. The caller must then {@link #start} it. */
  boolean claimStopped(@Nullable OffloadJob<?> job) {
    return claim(State.STOPPED, job);
  }

  /**
   * Starts the thread. On failure the worker is stopped again, and the job is still the caller's.
   */
  void start() {
    try {
      pool.starter.accept(new WorkerThread(this));
    } catch (RuntimeException | Error noThread) {
      state.set(State.STOPPED);
      throw noThread;
    }
  }

  void unpark() {
    LockSupport.unpark(thread);
  }

  void cancelRunning() {
    OffloadJob<?> job = running;
    if (job != null) {
      job.cancel(true);
    }
  }

  boolean hasThread() {
    return state.get() != State.STOPPED;
  }

  boolean isBusy() {
    Object now = state.get();
    return now != State.STOPPED && now != State.IDLE;
  }

  static @Nullable OffloadWorker currentOf(OffloadWorkers pool) {
    return Thread.currentThread() instanceof WorkerThread current && current.worker.pool == pool
        ? current.worker
        : null;
  }

  /** Called by the thread: runs a job inside the running one, and cancels it at the timeout. */
  void runInPlace(OffloadJob<?> job, long timeoutNanos) {
    var timeout = new CompletableFuture<Boolean>();
    var _ = timeout.thenRun(() -> job.cancel(true));
    inPlace.push(job);
    try {
      var _ = timeout.completeOnTimeout(true, timeoutNanos, TimeUnit.NANOSECONDS);
      job.run();
    } finally {
      inPlace.pop();
      timeout.cancel(false);
    }
    // Clear the timeout's interrupt, which is not for the outer jobs. That may also clear one that
    // was for them. A job is marked before it is interrupted, so that case is seen and undone.
    if (job.isCancelled() && Thread.interrupted() && isAnOuterJobInterrupted()) {
      Thread.currentThread().interrupt();
    }
  }

  private boolean isAnOuterJobInterrupted() {
    OffloadJob<?> outermost = running;
    return (outermost != null && outermost.isCancelledByInterrupt())
        || inPlace.stream().anyMatch(OffloadJob::isCancelledByInterrupt);
  }

  private boolean claim(State from, @Nullable OffloadJob<?> job) {
    return state.get() == from && state.compareAndSet(from, job == null ? State.BUSY : job);
  }

  private void work() {
    thread = Thread.currentThread();
    do {
      serve();
    } while (awaitClaim());
    // This worker may have been woken for a job just as the limit fell below it.
    pool.wakeForQueued();
  }

  /** Runs jobs until there are none, and leaves the state IDLE. */
  private void serve() {
    OffloadJob<?> job = state.getAndSet(State.BUSY) instanceof OffloadJob<?> given ? given : take();
    if (job == null) {
      state.set(State.IDLE);
    }
    while (job != null) {
      run(job);
      // A future's callbacks run here and may be slow, so the worker stays busy for them. A parked
      // caller is woken last, so that its next call finds this worker free.
      boolean hasCallbacks = !(job instanceof OffloadJob.Awaited<?>);
      if (hasCallbacks) {
        pool.finish(job);
        OpenSlots.closeLeaked();
      }
      OffloadJob<?> next = take();
      if (next == null) {
        state.set(State.IDLE);
      }
      if (!hasCallbacks) {
        pool.finish(job);
      }
      job = next;
    }
  }

  private void run(OffloadJob<?> job) {
    Thread.interrupted();
    running = job;
    // closeNow sets its flag and then reads running, so one of the two sees the other.
    if (pool.isAborted()) {
      job.cancel(false);
    }
    job.runOnWorker();
    running = null;
    Thread.interrupted();
    OpenSlots.closeLeaked();
  }

  private @Nullable OffloadJob<?> take() {
    if (!pool.isWithinLimit(this)) {
      return null;
    }
    // Workers sometimes poll a neighbour first, or jobs behind a slow one would starve.
    polls++;
    return pool.take(index + (polls % NEIGHBOUR_INTERVAL == 0 ? polls / NEIGHBOUR_INTERVAL : 0));
  }

  /** Waits in the state IDLE. Returns false once the thread is to end. */
  private boolean awaitClaim() {
    long idleSince = System.nanoTime();
    while (state.get() == State.IDLE) {
      boolean withinLimit = pool.isWithinLimit(this);
      long leftNanos = pool.keepAliveNanos - (System.nanoTime() - idleSince);
      if (withinLimit && pool.hasQueued()) {
        state.compareAndSet(State.IDLE, State.BUSY);
      } else if (withinLimit && leftNanos > 0 && !pool.isClosed()) {
        Thread.interrupted();
        LockSupport.parkNanos(this, leftNanos);
      } else if (state.compareAndSet(State.IDLE, State.STOPPED)) {
        return false;
      }
    }
    return true;
  }

  /** A worker's thread. It inherits nothing from the thread that happens to start it. */
  private static final class WorkerThread extends Thread {
    final OffloadWorker worker;

    @SuppressWarnings("ThreadPriorityCheck") // Otherwise the starter's priority is inherited.
    WorkerThread(OffloadWorker worker) {
      super(
          ThreadGroups.root(),
          null,
          "lazyloop-offload-" + worker.pool.name + "-" + worker.index,
          0,
          false);
      this.worker = worker;
      setDaemon(true);
      setPriority(NORM_PRIORITY);
    }

    @Override
    public void run() {
      worker.work();
    }
  }
}
