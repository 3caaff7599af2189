package io.lazyloop;

import io.lazyloop.internal.Drain;
import io.lazyloop.internal.Registry;
import java.util.Arrays;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The workers of one offload pool, and the way of a job to one of them. Posting takes no lock, as
 * the poster may be a pinned green thread.
 *
 * <p>No job stays queued beside a free worker, because each side writes before it reads:
 *
 * <pre>
 * poster: 1. adds the job to a queue   2. looks for an idle or stopped worker, and claims it
 * worker: 1. becomes idle              2. looks at every queue, and becomes busy again
 * </pre>
 */
final class OffloadWorkers {
  /** What a poster does when every worker is busy. */
  enum WhenBusy {
    GIVE_UP,
    QUEUE,
    QUEUE_OR_WAIT
  }

  final String name;
  final long keepAliveNanos;
  final Consumer<Thread> starter;
  final Drain drain = new Drain();

  /** The registry holds this weakly: the pool is listed while it has a user or a thread. */
  private final Supplier<OffloadPool.Stats> listing = this::stats;

  private final OffloadPool.Dispatcher dispatcher;

  /** The jobs of parked callers who found the queues full. Their number is its bound. */
  private final OffloadQueue waiting = new OffloadQueue();

  /** Written by {@link #resize}. The array only grows, and does so before the limit. */
  private volatile OffloadWorker[] workers = {};

  private volatile int limit;
  private volatile int capacityPerWorker;

  /** Set by whoever closes the pool by force. */
  private volatile boolean aborted;

  private final LongAdder succeeded = new LongAdder();
  private final LongAdder failed = new LongAdder();
  private final LongAdder cancelled = new LongAdder();
  private final LongAdder fullPosts = new LongAdder();
  private final LongAdder emptyPolls = new LongAdder();

  OffloadWorkers(
      String name,
      long keepAliveNanos,
      OffloadPool.Dispatcher dispatcher,
      Consumer<Thread> starter) {
    this.name = name;
    this.keepAliveNanos = keepAliveNanos;
    this.dispatcher = dispatcher;
    this.starter = starter;
  }

  /** Returns whether the pool took the job, which it will then announce. */
  boolean post(OffloadJob<?> job, WhenBusy whenBusy) {
    if (!drain.tryEnter()) {
      return false;
    }
    boolean taken = false;
    try {
      taken = place(job, whenBusy);
      return taken;
    } finally {
      if (!taken) {
        drain.exit();
      }
    }
  }

  private boolean place(OffloadJob<?> job, WhenBusy whenBusy) {
    int count = limit;
    OffloadWorker[] all = workers;
    int first = dispatcher.choose(count, index -> load(all[index]));
    if (first < 0 || first >= count) {
      throw new IllegalStateException(
          "the dispatcher of offload pool " + name + " chose worker " + first + " of " + count);
    }
    if (waiting.isEmpty() && handOver(job, first, count)) {
      return true;
    }
    if (whenBusy == WhenBusy.GIVE_UP || !enqueue(job, first, count)) {
      fullPosts.increment();
      if (whenBusy != WhenBusy.QUEUE_OR_WAIT) {
        return false;
      }
      waiting.offer(job, Integer.MAX_VALUE);
    }
    wakeForQueued();
    return true;
  }

  private boolean enqueue(OffloadJob<?> job, int first, int count) {
    for (int i = 0; i < count && waiting.isEmpty(); i++) {
      if (workers[(first + i) % count].queue.offer(job, capacityPerWorker)) {
        return true;
      }
    }
    return false;
  }

  /** Claims an idle worker, or else starts one. With no job, the worker looks at the queues. */
  private boolean handOver(@Nullable OffloadJob<?> job, int first, int count) {
    OffloadWorker[] all = workers;
    for (int i = 0; i < count; i++) {
      if (all[(first + i) % count].wake(job)) {
        return true;
      }
    }
    for (int i = 0; i < count; i++) {
      OffloadWorker worker = all[(first + i) % count];
      if (worker.claimStopped(job)) {
        return start(worker);
      }
    }
    return false;
  }

  private boolean start(OffloadWorker worker) {
    try {
      worker.start();
      return true;
    } catch (RuntimeException | Error noThread) {
      // Others may have queued behind the thread that never came. Any other thread will take their
      // jobs, or come here in its turn. With none, their posters must hear of it.
      OffloadJob<?> stranded;
      while (!hasThreads() && (stranded = poll(0)) != null) {
        stranded.fail(
            new RejectedExecutionException(
                "offload pool " + name + " cannot start a thread", noThread));
        finish(stranded);
      }
      // A worker that became idle since the first look would have hidden from it.
      for (OffloadWorker other : workers) {
        if (other.wake(null)) {
          break;
        }
      }
      return false;
    }
  }

  void wakeForQueued() {
    if (hasQueued()) {
      handOver(null, 0, limit);
    }
  }

  /** A worker's next job: from the queue at {@code first} if it has one, else from any. */
  @Nullable OffloadJob<?> take(long first) {
    OffloadJob<?> job = poll(first);
    if (job == null) {
      emptyPolls.increment();
    } else {
      admitWaiting(job.queue);
    }
    return job;
  }

  private @Nullable OffloadJob<?> poll(long first) {
    OffloadWorker[] all = workers;
    int start = (int) (first % all.length);
    for (int i = 0; i < all.length; i++) {
      OffloadJob<?> job = all[(start + i) % all.length].queue.poll();
      if (job != null) {
        return job;
      }
    }
    return waiting.poll();
  }

  /** Gives a freed place to the caller who has waited longest. */
  private void admitWaiting(@Nullable OffloadQueue freed) {
    if (freed != null && freed != waiting && freed.refillFrom(waiting, capacityPerWorker)) {
      // On its way the job was in no queue, so a worker may have become idle beside it.
      wakeForQueued();
    }
  }

  /** Cancels a job. If it is queued its place is free at once; otherwise its owner ends it. */
  void withdraw(OffloadJob<?> job, boolean interrupt) {
    if (job.cancel(interrupt)) {
      OffloadQueue queue = job.queue;
      if (queue != null && queue.remove(job)) {
        admitWaiting(queue);
        finish(job);
      }
    }
  }

  /** Called once for each job that the pool took, by its last owner. */
  void finish(OffloadJob<?> job) {
    switch (job.state()) {
      case SUCCESS -> succeeded.increment();
      case FAILED -> failed.increment();
      default -> cancelled.increment();
    }
    job.announce();
    drain.exit();
  }

  void open(int firstLimit, int firstCapacityPerWorker) {
    resize(firstLimit, firstCapacityPerWorker);
    Registry.POOLS.add(listing);
  }

  void resize(int newLimit, int newCapacityPerWorker) {
    int oldLimit;
    synchronized (this) {
      OffloadWorker[] grown = Arrays.copyOf(workers, Math.max(workers.length, newLimit));
      for (int i = workers.length; i < grown.length; i++) {
        grown[i] = new OffloadWorker(this, i);
      }
      workers = grown;
      oldLimit = limit;
      limit = newLimit;
      capacityPerWorker = newCapacityPerWorker;
    }
    OffloadWorker[] all = workers;
    for (int i = 0; i < all.length; i++) {
      if (i >= newLimit) {
        all[i].unpark();
        continue;
      }
      while (all[i].queue.refillFrom(waiting, newCapacityPerWorker)) {
        wakeForQueued();
      }
      if (i >= oldLimit) {
        wakeForQueued();
      }
    }
  }

  void close(boolean abort) {
    drain.close();
    Registry.POOLS.remove(listing);
    if (abort) {
      aborted = true;
      for (OffloadJob<?> job = poll(0); job != null; job = poll(0)) {
        job.cancel(false);
        finish(job);
      }
    }
    for (OffloadWorker worker : workers) {
      if (abort) {
        worker.cancelRunning();
      }
      worker.unpark();
    }
  }

  boolean hasQueued() {
    for (OffloadWorker worker : workers) {
      if (!worker.queue.isEmpty()) {
        return true;
      }
    }
    return !waiting.isEmpty();
  }

  private boolean hasThreads() {
    for (OffloadWorker worker : workers) {
      if (worker.hasThread()) {
        return true;
      }
    }
    return false;
  }

  boolean isWithinLimit(OffloadWorker worker) {
    return worker.index < limit;
  }

  boolean isClosed() {
    return drain.isClosed();
  }

  boolean isAborted() {
    return aborted;
  }

  private static int load(OffloadWorker worker) {
    return worker.queue.size() + (worker.isBusy() ? 1 : 0);
  }

  OffloadPool.Stats stats() {
    int threads = 0;
    int running = 0;
    int queued = 0;
    for (OffloadWorker worker : workers) {
      threads += worker.hasThread() ? 1 : 0;
      running += worker.isBusy() ? 1 : 0;
      queued += worker.queue.size();
    }
    return new OffloadPool.Stats(
        name,
        limit,
        capacityPerWorker,
        threads,
        running,
        queued,
        waiting.size(),
        succeeded.sum(),
        failed.sum(),
        cancelled.sum(),
        fullPosts.sum(),
        emptyPolls.sum());
  }
}
