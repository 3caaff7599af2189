package io.lazyloop;

import static java.util.Objects.requireNonNull;

import io.lazyloop.internal.Checks;
import io.lazyloop.internal.ExecutedTask;
import io.lazyloop.internal.Signal;
import io.lazyloop.internal.SubmittedTask;
import io.lazyloop.internal.Threads;
import io.lazyloop.internal.offload.OffloadWorkers;
import io.lazyloop.internal.offload.OffloadWorkers.WhenBusy;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntUnaryOperator;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Platform threads for work that must block or compute at length, and would otherwise hold up a
 * loop.
 *
 * <p>A job goes to a free worker if there is one, and otherwise to the bounded queue of the worker
 * that the {@link Dispatcher} chooses. Workers take from each other's queues, so a slow job holds
 * up no other while a worker is free. When every queue is full, {@code call} waits its turn and
 * {@link #submit} and {@link #execute} refuse.
 *
 * <p>Workers are daemon threads named {@code lazyloop-offload-NAME-N}. They start on demand, end
 * when idle, and inherit neither thread-locals nor a context class loader. If a thread cannot be
 * started, the job goes to the threads that there are; with none, it fails with a {@link
 * RejectedExecutionException} and has not run.
 *
 * <p>The {@code call} methods throw the very exception that the job threw, and {@link
 * java.util.concurrent.CancellationException} after {@link #closeNow}. Called by a job of the same
 * pool they never wait for a worker, which could deadlock: the inner job runs in place, unless it
 * has a timeout and a worker is free.
 */
public final class OffloadPool implements Executor, AutoCloseable {
  /** The most workers that a pool can have. */
  public static final int MAX_WORKERS = 4096;

  private final OffloadWorkers workers;
  private final @Nullable UnaryOperator<Runnable> decorator;

  private OffloadPool(Builder settings) {
    decorator = settings.decorator;
    var threads = Threads.daemons("lazyloop-offload");
    workers =
        new OffloadWorkers(settings.name, settings.keepAliveNanos, settings.dispatcher, threads);
    workers.resize(settings.workers, settings.queuePerWorker);
  }

  /**
   * Describes a pool for calls that block: 64 workers, with 16 queued jobs each.
   *
   * @param name names the pool in metrics, errors and thread names
   * @return a builder
   */
  public static Builder io(String name) {
    return new Builder(name, 64, 16);
  }

  /**
   * Describes a pool for long computations: a worker for each processor, with 256 queued jobs each.
   *
   * @param name names the pool in metrics, errors and thread names
   * @return a builder
   */
  public static Builder cpu(String name) {
    return new Builder(name, Runtime.getRuntime().availableProcessors(), 256);
  }

  /**
   * Runs a job on a worker, and parks until it has ended.
   *
   * @param <T> the result's type
   * @param <X> what the job throws
   * @param job the work
   * @return the job's result
   * @throws X if the job did
   * @throws InterruptedException if the caller is interrupted. The job is dropped if it has not
   *     started. Otherwise it is interrupted, and may still be running when this is thrown.
   * @throws RejectedExecutionException if the pool is closed
   */
  public <T extends @Nullable Object, X extends Exception> T call(Job<T, X> job)
      throws X, InterruptedException {
    if (workers.ownsCurrentThread()) {
      return job.run();
    }
    SubmittedTask<T> task = newTask(job);
    workers.call(task, Long.MAX_VALUE);
    return task.<X>outcome();
  }

  /**
   * As {@link #call(Job)}, with a limit on the time spent waiting and running.
   *
   * <p>A job of this pool that finds no worker free runs the inner job in place. The timeout
   * interrupts that job, and is thrown once it has returned.
   *
   * @param <T> the result's type
   * @param <X> what the job throws
   * @param job the work
   * @param timeout how long to wait for the result
   * @return the job's result
   * @throws X if the job did
   * @throws InterruptedException if the caller is interrupted, which cancels the job
   * @throws TimeoutException if the time runs out, which cancels the job
   */
  public <T extends @Nullable Object, X extends Exception> T call(Job<T, X> job, Duration timeout)
      throws X, InterruptedException, TimeoutException {
    SubmittedTask<T> task = newTask(job);
    if (!workers.call(task, Math.max(0, TimeUnit.NANOSECONDS.convert(timeout)))) {
      throw new TimeoutException(
          "offload pool " + stats().name() + " gave no result in " + timeout);
    }
    return task.<X>outcome();
  }

  /**
   * Runs a job on a worker, and parks until it has really ended, so that the job may use the
   * caller's buffers. An interrupt reaches neither the wait nor the job, and stays pending.
   *
   * @param <T> the result's type
   * @param <X> what the job throws
   * @param job the work
   * @return the job's result
   * @throws X if the job did
   * @throws RejectedExecutionException if the pool is closed
   */
  public <T extends @Nullable Object, X extends Exception> T callUninterruptibly(Job<T, X> job)
      throws X {
    return workers.ownsCurrentThread() ? job.run() : outlast(job, WhenBusy.QUEUE_OR_WAIT, job);
  }

  /**
   * As {@link #callUninterruptibly} if a worker is free or can be started now. The job never
   * queues: otherwise, and on a closed pool, the caller at once runs {@code otherwise} itself.
   *
   * @param <T> the result's type
   * @param <X> what the jobs throw
   * @param job the work
   * @param otherwise what to do instead, which may be the same job
   * @return the result of the one that ran
   * @throws X if the one that ran did
   */
  public <T extends @Nullable Object, X extends Exception> T tryCallUninterruptibly(
      Job<T, X> job, Job<T, X> otherwise) throws X {
    return outlast(job, WhenBusy.GIVE_UP, requireNonNull(otherwise, "otherwise"));
  }

  private <T extends @Nullable Object, X extends Exception> T outlast(
      Job<T, X> job, WhenBusy whenBusy, Job<T, X> otherwise) throws X {
    SubmittedTask<T> task = newTask(job);
    Signal ended = new Signal();
    if (!workers.post(workers.new OffloadJob(task, ended), whenBusy)) {
      return otherwise.run();
    }
    ended.awaitUninterruptibly();
    // This stands in for calls that never park, so it must not swallow an unpark that was meant
    // for the caller's next park. A virtual thread's sleep leaves a permit for the same reason.
    LockSupport.unpark(Thread.currentThread());
    return task.<X>outcome();
  }

  /**
   * Posts a job without waiting. Cancelling the future, or completing it as {@code orTimeout} does,
   * drops the job if it is queued and interrupts it if it runs; {@code cancel(false)} does not
   * interrupt. Callbacks that name no executor may run on the worker.
   *
   * @param <T> the result's type
   * @param job the work
   * @return the job's outcome
   * @throws RejectedExecutionException if the pool is full or closed
   */
  public <T extends @Nullable Object> CompletableFuture<T> submit(Job<T, ?> job) {
    SubmittedTask<T> task = newTask(job);
    var posted = workers.new OffloadJob(task, null);
    task.placeAt(posted);
    workers.post(posted, WhenBusy.QUEUE);
    return task;
  }

  /**
   * Posts a task without waiting. What it throws goes to the uncaught-exception handler. So does
   * its loss to {@link #closeNow}, unless it is a future, which is then cancelled. A task that only
   * wraps a future, as those of {@code supplyAsync} do, runs even then, with an interrupt pending.
   *
   * @param task the work
   * @throws RejectedExecutionException if the pool is full or closed
   */
  @Override
  public void execute(Runnable task) {
    workers.post(
        workers.new OffloadJob(ExecutedTask.of(task, decorator, null), null), WhenBusy.QUEUE);
  }

  /**
   * Changes the pool's size. Jobs that are running or queued beyond the new size still complete.
   *
   * @param workerLimit the most jobs that run at once
   * @param queuePerWorker the most jobs queued for each worker
   */
  public void resize(int workerLimit, int queuePerWorker) {
    workers.resize(checkWorkers(workerLimit), checkQueue(queuePerWorker));
  }

  /** {@return the pool's settings and counts, all taken at one instant} */
  public Stats stats() {
    return workers.stats();
  }

  /**
   * Refuses new jobs and waits for all others to end. An interrupt turns this into {@link
   * #closeNow}; it still waits, and the interrupt stays pending.
   *
   * @throws IllegalStateException if called by a job of this pool, which would wait for itself
   */
  @Override
  public void close() {
    if (workers.waitsForCurrentThread()) {
      throw new IllegalStateException("a job cannot wait for its own pool " + stats().name());
    }
    workers.close(false);
    workers.awaitDrained();
  }

  /** Refuses new jobs, cancels the queued ones and interrupts the running ones, without waiting. */
  public void closeNow() {
    workers.close(true);
  }

  boolean isClosed() {
    return workers.isClosed();
  }

  @Override
  public String toString() {
    return "OffloadPool[" + stats().name() + "]";
  }

  private <T extends @Nullable Object> SubmittedTask<T> newTask(Job<T, ?> job) {
    return new SubmittedTask<T>(job::run, decorator);
  }

  private static int checkWorkers(int count) {
    return Checks.between(1, MAX_WORKERS, count, "workers");
  }

  private static int checkQueue(int capacity) {
    return Checks.atLeast(0, capacity, "queuePerWorker");
  }

  /**
   * Work for a pool.
   *
   * @param <T> the result's type
   * @param <X> the checked exception that it may throw
   */
  @FunctionalInterface
  public interface Job<T extends @Nullable Object, X extends Exception> {
    /**
     * Does the work.
     *
     * @return the result
     * @throws X if the work fails
     */
    T run() throws X;
  }

  /**
   * Chooses the worker that is offered a job first. If that one is busy and another is free, or its
   * queue is full, the job goes to the next that can take it. Posters call it on their own threads,
   * under the pool's lock, so it must be quick and must not block.
   */
  @FunctionalInterface
  public interface Dispatcher {
    /**
     * Chooses a worker.
     *
     * @param workers how many there are
     * @param load gives the number of jobs that a worker has, running and queued
     * @return an index below {@code workers}
     */
    int choose(int workers, IntUnaryOperator load);

    /** {@return the default: the first of the workers with the fewest jobs} */
    static Dispatcher leastLoaded() {
      return (workers, load) -> {
        int best = 0;
        int least = Integer.MAX_VALUE;
        for (int i = 0; i < workers && least > 0; i++) {
          int jobs = load.applyAsInt(i);
          if (jobs < least) {
            best = i;
            least = jobs;
          }
        }
        return best;
      };
    }
  }

  /**
   * A pool's settings and counts.
   *
   * @param name the pool's name
   * @param workers the most jobs that may run at once
   * @param queuePerWorker the most jobs that may be queued for each worker
   * @param threads the threads that are alive
   * @param running the threads that are busy
   * @param queued the jobs in the workers' queues
   * @param waiting the callers who wait for a place in a queue
   * @param succeeded the jobs that have returned
   * @param failed the jobs that have thrown, or found no thread
   * @param cancelled the jobs that were cancelled
   * @param fullPosts the posts that found no room, and so waited or were refused
   * @param emptyPolls the times that a worker found nothing to do
   */
  public record Stats(
      String name,
      int workers,
      int queuePerWorker,
      int threads,
      int running,
      int queued,
      int waiting,
      long succeeded,
      long failed,
      long cancelled,
      long fullPosts,
      long emptyPolls) {}

  /** The settings of a pool that is yet to be built. */
  public static final class Builder {
    private final String name;
    private int workers;
    private int queuePerWorker;
    private long keepAliveNanos = TimeUnit.SECONDS.toNanos(30);
    private Dispatcher dispatcher = Dispatcher.leastLoaded();
    private @Nullable UnaryOperator<Runnable> decorator;

    private Builder(String name, int workers, int queuePerWorker) {
      this.name = Checks.notBlank(name, "an offload pool's name");
      this.workers = workers;
      this.queuePerWorker = queuePerWorker;
    }

    /**
     * Sets the most jobs that run at once.
     *
     * @param count from 1 to {@link #MAX_WORKERS}
     * @return this builder
     */
    public Builder workers(int count) {
      workers = checkWorkers(count);
      return this;
    }

    /**
     * Sets the most jobs queued for each worker.
     *
     * @param capacity zero or more
     * @return this builder
     */
    public Builder queuePerWorker(int capacity) {
      queuePerWorker = checkQueue(capacity);
      return this;
    }

    /**
     * Sets how long an idle worker keeps its thread. The default is 30 seconds.
     *
     * @param idle zero or more
     * @return this builder
     */
    public Builder keepAlive(Duration idle) {
      keepAliveNanos = Checks.nonNegativeNanos(idle, "keepAlive");
      return this;
    }

    /**
     * Replaces {@link Dispatcher#leastLoaded}.
     *
     * @param dispatcher chooses a worker for each job
     * @return this builder
     */
    public Builder dispatcher(Dispatcher dispatcher) {
      this.dispatcher = requireNonNull(dispatcher, "dispatcher");
      return this;
    }

    /**
     * Sets a hook that carries context into jobs, as {@link LaneBuilder#taskDecorator} does.
     * Workers keep their thread-locals from job to job, so it should undo what it sets.
     *
     * @param decorator wraps a job in something that runs it once, on the same thread
     * @return this builder
     */
    public Builder taskDecorator(UnaryOperator<Runnable> decorator) {
      this.decorator = requireNonNull(decorator, "decorator");
      return this;
    }

    /** {@return a new pool, which has no thread until it has a job} */
    public OffloadPool build() {
      return new OffloadPool(this);
    }
  }
}
