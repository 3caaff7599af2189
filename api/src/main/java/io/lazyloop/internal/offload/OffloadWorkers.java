package io.lazyloop.internal.offload;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.lazyloop.OffloadPool;
import io.lazyloop.internal.Alarm;
import io.lazyloop.internal.Checks;
import io.lazyloop.internal.Drain;
import io.lazyloop.internal.JobQueue;
import io.lazyloop.internal.Signal;
import io.lazyloop.internal.SubmittedTask;
import io.lazyloop.internal.Task;
import io.lazyloop.internal.Task.Outcome;
import io.lazyloop.internal.lane.JobStack;
import io.lazyloop.internal.link.Registry;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The workers of one offload pool, each with a queue. This object's monitor guards the pool, its
 * workers and their jobs: unlike a lock's, a wait for it uses up no unpark of the poster's, who may
 * stand in for a call that never parks. Whenever it is free, no job is queued beside an idle
 * worker, and no caller waits beside a free place.
 *
 * <pre>
 * no thread -> busy       it is given a job, and its thread starts
 * idle      -> busy       it is given a job
 * busy      -> busy       its job has ended, and another is queued
 * busy      -> idle       none is queued, or it is over the limit
 * idle      -> no thread  idle for too long, over the limit, or the pool has closed
 * </pre>
 */
public final class OffloadWorkers {
  /** What a poster does when every worker is busy. */
  public enum WhenBusy {
    GIVE_UP,
    QUEUE,
    QUEUE_OR_WAIT
  }

  /** A task on its way through the pool. */
  public final class OffloadJob extends JobQueue.Entry<OffloadJob> implements SubmittedTask.Place {
    private final Task task;

    /** Given once the task has really ended, if its poster waits for that. */
    private final @Nullable Signal caller;

    private @Nullable JobQueue<OffloadJob> queue;
    private @Nullable Thread thread;

    /** The job that is running inside this one, which called its own pool. */
    private @Nullable OffloadJob inner;

    private boolean cancelled;
    private boolean interrupted;
    private boolean ended;

    public OffloadJob(Task task, @Nullable Signal caller) {
      this.task = task;
      this.caller = caller;
    }

    @Override
    public void cancel(boolean interruptIfRunning) {
      withdraw(this, interruptIfRunning);
    }
  }

  private static final class Worker {
    final JobQueue<OffloadJob> queue = new JobQueue<>();
    final int index;
    @Nullable Thread thread;
    @Nullable OffloadJob job;
    long polls;

    Worker(int index) {
      this.index = index;
    }
  }

  /** Every so many jobs a worker looks at a neighbour's queue before its own. */
  private static final int NEIGHBOUR_INTERVAL = 4;

  private static final long RETRY_NANOS = 1_000_000;

  /** Bound while a pool's closer runs the callbacks of the jobs that it has dropped. */
  private static final ScopedValue<OffloadWorkers> DROPPING = ScopedValue.newInstance();

  private final String name;
  private final long keepAliveNanos;
  private final OffloadPool.Dispatcher dispatcher;
  private final ThreadFactory factory;
  private final Drain drain = new Drain();

  /** The registry holds this weakly, so it lists the pool while that has a user or a thread. */
  private final Supplier<OffloadPool.Stats> listing = this::stats;

  /** It only grows. Those beyond the limit take no more jobs. */
  private final List<Worker> workers = new ArrayList<>();

  /** The workers that have a thread. Each thread may look for itself without the monitor. */
  private final Map<Thread, Worker> byThread = new ConcurrentHashMap<>();

  /** The jobs of callers who found the queues full. It needs no bound, as each is parked. */
  private final JobQueue<OffloadJob> waiting = new JobQueue<>();

  private int limit;
  private int capacity;
  private int queued;
  private boolean aborted;
  private long succeeded;
  private long failed;
  private long cancelled;
  private long fullPosts;
  private long emptyPolls;

  public OffloadWorkers(
      String name, long keepAliveNanos, OffloadPool.Dispatcher dispatcher, ThreadFactory factory) {
    this.name = name;
    this.keepAliveNanos = keepAliveNanos;
    this.dispatcher = dispatcher;
    this.factory = factory;
    Registry.POOLS.add(listing);
  }

  /** Returns whether the pool took the job. It throws instead, unless the poster would give up. */
  public boolean post(OffloadJob job, WhenBusy whenBusy) {
    Thread idle = null;
    synchronized (this) {
      if (drain.isClosed()) {
        return refuse(whenBusy, " is closed", null);
      }
      int first = dispatcher.choose(limit, this::load);
      if (first < 0 || first >= limit) {
        throw new IllegalStateException(
            "the dispatcher of offload pool " + name + " chose worker " + first + " of " + limit);
      }
      Worker free = null;
      try {
        free = freeWorker(first);
      } catch (OutOfMemoryError noThread) {
        if (byThread.isEmpty()) {
          failed++;
          return refuse(whenBusy, " cannot start a thread", noThread);
        }
      }
      if (free != null) {
        free.job = job;
        idle = free.thread;
      } else if (whenBusy == WhenBusy.GIVE_UP || !enqueue(job, first)) {
        fullPosts++;
        if (whenBusy != WhenBusy.QUEUE_OR_WAIT) {
          return refuse(whenBusy, " is full", null);
        }
        move(job, waiting);
      }
      drain.tryEnter();
    }
    LockSupport.unpark(idle);
    return true;
  }

  private boolean refuse(WhenBusy whenBusy, String why, @Nullable Throwable cause) {
    if (whenBusy != WhenBusy.GIVE_UP) {
      throw new RejectedExecutionException("offload pool " + name + why, cause);
    }
    return false;
  }

  /** Posts a task and waits for its end. Returns false if the time ran out. */
  public boolean call(Task task, long timeoutNanos) throws InterruptedException {
    Checks.notInterrupted();
    Signal ended = new Signal();
    OffloadJob job = new OffloadJob(task, ended);
    Worker caller = byThread.get(Thread.currentThread());
    if (!post(job, caller == null ? WhenBusy.QUEUE_OR_WAIT : WhenBusy.GIVE_UP)) {
      if (runInPlace(requireNonNull(requireNonNull(caller).job), job, timeoutNanos)) {
        return true;
      }
    } else if (ended.await(timeoutNanos) || !withdraw(job, true)) {
      ended.awaitUninterruptibly(); // It may only just have ended, with a result to close.
      return true;
    }
    Checks.notInterrupted();
    return false;
  }

  /** Runs a job inside the caller's own. Returns false if it was cancelled at the timeout. */
  private boolean runInPlace(OffloadJob outermost, OffloadJob job, long timeoutNanos) {
    OffloadJob outer = outermost;
    while (outer.inner != null) {
      outer = outer.inner;
    }
    job.thread = Thread.currentThread();
    Future<?> timeout = Alarm.TIMER.schedule(() -> job.cancel(true), timeoutNanos, NANOSECONDS);
    outer.inner = job;
    job.task.execute();
    outer.inner = null;
    timeout.cancel(false);
    synchronized (this) {
      job.ended = true;
      boolean outerInterrupted = false;
      for (OffloadJob each = outermost; each != null; each = each.inner) {
        outerInterrupted |= each.interrupted;
      }
      if (job.cancelled && !outerInterrupted) {
        Thread.interrupted(); // The timeout's interrupt is not for the outer jobs.
      }
      return !job.cancelled;
    }
  }

  private int load(int index) {
    return workers.get(index).queue.size() + (workers.get(index).job == null ? 0 : 1);
  }

  /** Finds an idle worker, or else starts one, whose thread waits for the monitor. */
  private @Nullable Worker freeWorker(int first) {
    Worker unstarted = null;
    for (int i = 0; i < limit; i++) {
      Worker worker = workers.get((first + i) % limit);
      if (worker.thread != null && worker.job == null) {
        return worker;
      }
      unstarted = unstarted == null && worker.thread == null ? worker : unstarted;
    }
    if (unstarted != null) {
      start(unstarted);
    }
    return unstarted;
  }

  private void start(Worker worker) {
    Thread thread = factory.newThread(() -> work(worker));
    thread.setName("lazyloop-offload-" + name + "-" + worker.index);
    try {
      byThread.put(thread, worker);
      thread.start();
      worker.thread = thread;
    } finally {
      if (worker.thread == null) {
        byThread.remove(thread);
      }
    }
  }

  private boolean enqueue(OffloadJob job, int first) {
    for (int i = 0; i < limit; i++) {
      JobQueue<OffloadJob> queue = workers.get((first + i) % limit).queue;
      if (queue.size() < capacity) {
        move(job, queue);
        return true;
      }
    }
    return false;
  }

  /** Takes a job out of its queue, if it is in one, and puts it into another, if one is given. */
  private void move(OffloadJob job, @Nullable JobQueue<OffloadJob> to) {
    if (job.queue != null) {
      job.queue.remove(job);
      queued--;
    }
    job.queue = to;
    if (to != null) {
      to.add(job);
      queued++;
    }
  }

  /** Gives the free places to the callers who have waited longest. */
  private void admitWaiting() {
    for (OffloadJob job = waiting.first(); job != null && enqueue(job, 0); ) {
      job = waiting.first();
    }
  }

  /** Gives a worker its next job, or leaves it idle. */
  private void takeNext(Worker worker) {
    // Workers sometimes poll a neighbour first, or jobs behind a slow one would starve.
    long skip = ++worker.polls % NEIGHBOUR_INTERVAL == 0 ? worker.polls / NEIGHBOUR_INTERVAL : 0;
    worker.job = null;
    // A worker beyond the limit goes on only if no thread could be started within it.
    if (worker.index >= limit && byThread.values().stream().anyMatch(w -> w.index < limit)) {
      return;
    }
    OffloadJob job = null;
    for (int i = 0; job == null && queued > 0 && i < workers.size(); i++) {
      job = workers.get((int) ((worker.index + skip + i) % workers.size())).queue.first();
    }
    worker.job = job == null ? waiting.first() : job;
    if (worker.job == null) {
      emptyPolls++;
    } else {
      move(worker.job, null);
      admitWaiting();
    }
  }

  private void work(Worker worker) {
    for (OffloadJob job; (job = awaitJob(worker)) != null; ) {
      boolean runs = job.thread != null;
      Outcome outcome = runs ? job.task.execute() : Outcome.CANCELLED;
      closeLeakedSlots();
      synchronized (this) {
        end(job, outcome);
        Thread.interrupted();
        // A parked caller is woken last, so that its next call finds this worker free. A future's
        // callbacks run here and may be slow, so the worker stays busy for them.
        if (job.caller != null) {
          takeNext(worker);
        }
      }
      tellPoster(job, runs);
      if (job.caller == null) {
        closeLeakedSlots();
        synchronized (this) {
          takeNext(worker);
        }
      }
    }
  }

  private static void closeLeakedSlots() {
    try {
      JobStack.closeLeaked();
    } catch (OutOfMemoryError | LinkageError full) {
      // The worker must go on. The end of its next job tries again.
    }
  }

  /** Returns null once the thread is to end. The job gets the thread only if it is to run. */
  private @Nullable OffloadJob awaitJob(Worker worker) {
    for (long idleSince = System.nanoTime(), leftNanos; ; LockSupport.parkNanos(this, leftNanos)) {
      synchronized (this) {
        Thread.interrupted();
        OffloadJob job = worker.job;
        if (job != null) {
          job.thread = job.cancelled && job.task.isDroppable() ? null : Thread.currentThread();
          if (aborted && job.thread != null) {
            job.thread.interrupt();
          }
          return job;
        }
        leftNanos = keepAliveNanos - (System.nanoTime() - idleSince);
        if (leftNanos <= 0 || worker.index >= limit || drain.isClosed()) {
          byThread.remove(worker.thread);
          worker.thread = null;
          return null;
        }
      }
    }
  }

  private void end(OffloadJob job, Outcome outcome) {
    job.ended = true;
    if (job.cancelled || outcome == Outcome.CANCELLED) {
      cancelled++;
    } else if (outcome == Outcome.FAILED) {
      failed++;
    } else {
      succeeded++;
    }
  }

  /** Called once for each job that has ended, without the monitor. */
  private void tellPoster(OffloadJob job, boolean ran) {
    for (boolean told = false; !told; ) {
      try {
        if (!ran || (job.cancelled && job.task.hasResult())) {
          job.task.drop(new CancellationException("the offload pool was closed"));
        } else if (job.task.hasResult()) {
          job.task.deliver();
        }
        told = true;
      } catch (OutOfMemoryError full) {
        LockSupport.parkNanos(RETRY_NANOS); // Giving up would leave the poster waiting for ever.
      }
    }
    if (job.caller != null) {
      job.caller.give();
    }
    drain.exit();
  }

  /** Cancels a job unless it has ended, and returns whether it did. Its place is free at once. */
  private boolean withdraw(OffloadJob job, boolean interrupt) {
    synchronized (this) {
      if (job.ended || job.queue == null) {
        return cancelTaken(job, interrupt);
      }
      move(job, null);
      admitWaiting();
      end(job, Outcome.CANCELLED);
    }
    tellPoster(job, false);
    return true;
  }

  /** A job is interrupted at most once, which may be after a cancellation that spared it. */
  private boolean cancelTaken(OffloadJob job, boolean interrupt) {
    if (!job.ended && !job.interrupted) {
      job.cancelled = true;
      job.interrupted = interrupt;
      if (interrupt && job.thread != null) {
        job.thread.interrupt();
      }
    }
    return !job.ended;
  }

  public synchronized void resize(int newLimit, int newCapacity) {
    while (workers.size() < newLimit) {
      workers.add(new Worker(workers.size()));
    }
    limit = newLimit;
    capacity = newCapacity;
    try {
      for (Worker free; queued > 0 && (free = freeWorker(0)) != null; ) {
        takeNext(free);
        LockSupport.unpark(free.thread);
      }
    } catch (OutOfMemoryError noThread) {
      // The queued jobs go to the threads that there are.
    }
    admitWaiting();
    wakeIdle();
  }

  /** Refuses new jobs. To abort, it cancels the others too. */
  public void close(boolean abort) {
    List<OffloadJob> dropped = new ArrayList<>();
    synchronized (this) {
      drain.close();
      aborted |= abort;
      if (abort) {
        workers.forEach(worker -> dropped.addAll(worker.queue.toList()));
        dropped.addAll(waiting.toList());
        dropped.removeIf(job -> !job.task.isDroppable());
        for (OffloadJob job : dropped) {
          move(job, null);
          end(job, Outcome.CANCELLED);
        }
        for (Worker worker : workers) {
          if (worker.job != null) {
            cancelTaken(worker.job, true);
          }
        }
      }
      wakeIdle();
    }
    Registry.POOLS.remove(listing);
    ScopedValue.where(DROPPING, this).run(() -> dropped.forEach(job -> tellPoster(job, false)));
  }

  /** A busy worker is left alone, as its job might take the unpark for its own. */
  private void wakeIdle() {
    workers.stream()
        .filter(worker -> worker.job == null)
        .forEach(idle -> LockSupport.unpark(idle.thread));
  }

  public void awaitDrained() {
    drain.await(() -> close(true));
  }

  public boolean isClosed() {
    return drain.isClosed();
  }

  /** Whether the pool cannot drain before the caller has returned. */
  public boolean waitsForCurrentThread() {
    return ownsCurrentThread() || (DROPPING.isBound() && DROPPING.get().equals(this));
  }

  public boolean ownsCurrentThread() {
    return byThread.containsKey(Thread.currentThread());
  }

  public synchronized OffloadPool.Stats stats() {
    return new OffloadPool.Stats(
        name,
        limit,
        capacity,
        byThread.size(),
        (int) workers.stream().filter(worker -> worker.job != null).count(),
        queued - waiting.size(),
        waiting.size(),
        succeeded,
        failed,
        cancelled,
        fullPosts,
        emptyPolls);
  }
}
