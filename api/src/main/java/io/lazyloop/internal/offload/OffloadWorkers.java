package io.lazyloop.internal.offload;

import io.lazyloop.internal.Drain;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.IntUnaryOperator;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The workers of one offload pool. It hands each job to a worker or a queue. Posting takes no lock,
 * as the poster may be a pinned green thread.
 *
 * <p>No job stays queued beside a free worker, because each side writes before it reads:
 *
 * <pre>
 * poster: 1. adds the job to a queue   2. looks for an idle or stopped worker, and claims it
 * worker: 1. becomes idle              2. looks at every queue, and becomes busy again
 * </pre>
 */
public final class OffloadWorkers {
  /** What a poster does when every worker is busy. */
  public enum WhenBusy {
    GIVE_UP,
    QUEUE,
    QUEUE_OR_WAIT
  }

  /** Chooses the worker that is offered a job first, given each worker's number of jobs. */
  public interface Dispatcher {
    int choose(int workers, IntUnaryOperator load);
  }

  public final String name;
  final long keepAliveNanos;
  final Consumer<Thread> starter;
  public final Drain drain = new Drain();

  // Any thread adds to these totals.
  public final LongAdder succeeded = new LongAdder();
  public final LongAdder failed = new LongAdder();
  public final LongAdder cancelled = new LongAdder();
  public final LongAdder fullPosts = new LongAdder();
  public final LongAdder emptyPolls = new LongAdder();

  private final Dispatcher dispatcher;
  private final Runnable onClose;

  /**
   * The jobs of callers who found the queues full. It needs no bound, as each of them is parked.
   */
  private final OffloadQueue waiting = new OffloadQueue();

  /** Written by {@link #resize}. The array only grows, and does so before the limit. */
  private volatile OffloadWorker[] workers = {};

  private volatile int limit;
  private volatile int capacityPerWorker;

  /** Set by whoever closes the pool by force. */
  private volatile boolean aborted;

  public OffloadWorkers(
      String name,
      long keepAliveNanos,
      Dispatcher dispatcher,
      Consumer<Thread> starter,
      Runnable onClose) {
    this.name = name;
    this.keepAliveNanos = keepAliveNanos;
    this.dispatcher = dispatcher;
    this.starter = starter;
    this.onClose = onClose;
  }

  /** Returns whether the pool took the job, whose poster it will then notify of the outcome. */
  public boolean post(OffloadJob<?> job, WhenBusy whenBusy) {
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

  /** As {@link #post}, but throws if the pool does not take the job. */
  public void postOrThrow(OffloadJob<?> job, WhenBusy whenBusy) {
    if (!post(job, whenBusy)) {
      throw new RejectedExecutionException(
          "offload pool " + name + (isClosed() ? " is closed" : " is full"));
    }
  }

  /** Posts a job and waits for its end. Returns false if the time ran out. */
  public boolean postAndAwait(OffloadJob.Awaited<?> job, long timeoutNanos)
      throws InterruptedException {
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    OffloadWorker caller = OffloadWorker.currentOf(this);
    if (caller == null) {
      postOrThrow(job, WhenBusy.QUEUE_OR_WAIT);
    }
    if (caller != null && !post(job, WhenBusy.GIVE_UP)) {
      caller.runInPlace(job, timeoutNanos);
    } else if (job.await(timeoutNanos)) {
      return true;
    } else {
      withdraw(job, true);
    }
    if (!job.isCancelled()) {
      return true; // It ended in time, if only just, and its result may be something to close.
    }
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    return false;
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
      // A place may have come free just before the job was there to be given it.
      for (int i = 0; i < count; i++) {
        admitWaiting(all[i].queue);
      }
    }
    wakeForQueued();
    return true;
  }

  /**
   * Gives the job a place, after the callers who wait for one. It fails only after a pass over the
   * queues during which no place came free, so all of them were full at one moment.
   */
  private boolean enqueue(OffloadJob<?> job, int first, int count) {
    OffloadWorker[] all = workers;
    long freedBefore;
    long freed = -1;
    do {
      for (int i = 0; i < count; i++) {
        OffloadQueue queue = all[(first + i) % count].queue;
        admitWaiting(queue);
        if (queue.offer(job, capacityPerWorker)) {
          return true;
        }
      }
      freedBefore = freed;
      freed = 0;
      for (int i = 0; i < count; i++) {
        freed += all[i].queue.placesFreed();
      }
    } while (freed != freedBefore);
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
      // Jobs may have been queued for the thread that failed to start. Any other thread will take
      // them, or will fail to start and get here too. If there is none, the jobs must fail.
      OffloadJob<?> stranded;
      while (!hasThreads() && (stranded = poll(0)) != null) {
        stranded.fail(
            new RejectedExecutionException(
                "offload pool " + name + " cannot start a thread", noThread));
        finish(stranded);
      }
      // A worker may have become idle after handOver looked at it, so wake one now.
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

  /** Gives a queue's free places to the callers who have waited longest. */
  private void admitWaiting(@Nullable OffloadQueue queue) {
    if (queue == null || queue == waiting) {
      return;
    }
    for (OffloadJob<?> job; (job = queue.refillFrom(waiting, capacityPerWorker)) != null; ) {
      // While it moved the job was in no queue. So whoever cancelled it may have missed it, and so
      // may a worker that has become idle.
      if (job.isCancelled() && !job.mustRun() && queue.remove(job)) {
        finish(job);
      } else {
        wakeForQueued();
      }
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
    job.notifyPoster();
    drain.exit();
  }

  public void resize(int newLimit, int newCapacityPerWorker) {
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
      admitWaiting(all[i].queue);
      if (i >= oldLimit) {
        wakeForQueued();
      }
    }
  }

  public void close(boolean abort) {
    drain.close();
    onClose.run();
    if (abort) {
      aborted = true;
      cancelQueued();
    }
    for (OffloadWorker worker : workers) {
      if (abort) {
        worker.cancelRunning();
      }
      worker.unpark();
    }
  }

  private void cancelQueued() {
    List<OffloadJob<?>> kept = new ArrayList<>();
    for (OffloadJob<?> job = poll(0); job != null; job = poll(0)) {
      if (job.mustRun()) {
        kept.add(job);
      } else {
        job.cancel(false);
        finish(job);
      }
    }
    kept.forEach(job -> waiting.offer(job, Integer.MAX_VALUE));
    wakeForQueued();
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

  public boolean isClosed() {
    return drain.isClosed();
  }

  boolean isAborted() {
    return aborted;
  }

  private static int load(OffloadWorker worker) {
    return worker.queue.size() + (worker.isBusy() ? 1 : 0);
  }

  public boolean ownsCurrentThread() {
    return OffloadWorker.currentOf(this) != null;
  }

  public int limit() {
    return limit;
  }

  public int capacityPerWorker() {
    return capacityPerWorker;
  }

  public int threadCount() {
    return count(OffloadWorker::hasThread);
  }

  public int runningCount() {
    return count(OffloadWorker::isBusy);
  }

  public int queuedCount() {
    return Arrays.stream(workers).mapToInt(worker -> worker.queue.size()).sum();
  }

  public int waitingCount() {
    return waiting.size();
  }

  private int count(Predicate<OffloadWorker> test) {
    return (int) Arrays.stream(workers).filter(test).count();
  }
}
