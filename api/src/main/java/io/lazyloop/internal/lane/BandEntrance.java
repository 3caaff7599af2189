package io.lazyloop.internal.lane;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.lazyloop.Entrance;
import io.lazyloop.Lane;
import io.lazyloop.LaneRejectedException.Reason;
import io.lazyloop.Priority;
import io.lazyloop.Slot;
import io.lazyloop.internal.Arrived;
import io.lazyloop.internal.Checks;
import io.lazyloop.internal.ExecutedTask;
import io.lazyloop.internal.SubmittedTask;
import io.lazyloop.internal.Task;
import io.lazyloop.internal.lane.Job.Kind;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Submits work to a lane at one priority. It is an {@link AbstractExecutorService} because only
 * those may make a completion service's futures.
 */
public final class BandEntrance extends AbstractExecutorService implements Entrance {
  /**
   * A completion service has the executor make a future, and at once executes a wrapper that gives
   * no way back to it. This carries the future's job between the two calls.
   */
  private static final ThreadLocal<Job> LAST_MADE = new ThreadLocal<>();

  final LaneCore lane;
  private final Priority band;

  public BandEntrance(LaneCore lane, Priority band) {
    this.lane = lane;
    this.band = band;
  }

  /** Whether a deadline empties the lane's queue, so that a post never waits for longer. */
  public static boolean boundsTheWait(Entrance entrance) {
    return (entrance instanceof Lane whole ? whole.band(Priority.HIGH) : entrance)
            instanceof BandEntrance own
        && own.lane.settings.deadlineNanos() != 0
        && own.lane.dispatcher.read(() -> own.lane.pending.places(own.band) > 0);
  }

  @Override
  public void execute(Runnable task) {
    Job made = ExecutedTask.isOfCompletionService(task) ? LAST_MADE.get() : null;
    if (made == null) {
      lane.execute(newJob(task));
    } else {
      LAST_MADE.remove();
      lane.execute(made);
      // The wrapper finds its future done, and only queues it for the service's take.
      var _ = ((SubmittedTask<?>) made.task).whenComplete((_, _) -> task.run());
    }
  }

  @Override
  public <T> RunnableFuture<T> newTaskFor(Callable<T> task) {
    var future = new ServiceTask<>(task, lane.settings.decorator());
    LAST_MADE.set(newJob(Kind.TASK, future));
    return future;
  }

  @Override
  public <T> RunnableFuture<T> newTaskFor(Runnable task, T result) {
    return newTaskFor(Executors.callable(task, result));
  }

  private static final class ServiceTask<T> extends SubmittedTask<T> implements RunnableFuture<T> {
    ServiceTask(Callable<T> work, @Nullable UnaryOperator<Runnable> decorator) {
      super(work, decorator);
    }

    @Override
    public void run() {}
  }

  @Override
  public boolean tryExecute(Runnable task) {
    return lane.post(newJob(task), 0);
  }

  @Override
  public void post(Runnable task) throws InterruptedException {
    post(newJob(task), Long.MAX_VALUE);
  }

  @Override
  public boolean post(Runnable task, Duration maxWait) throws InterruptedException {
    return post(newJob(task), NANOSECONDS.convert(maxWait));
  }

  @Override
  public <T> CompletableFuture<T> submit(Callable<T> task) {
    var future = new SubmittedTask<>(task, lane.settings.decorator());
    lane.execute(newJob(Kind.TASK, future));
    return future;
  }

  @Override
  public <T> CompletableFuture<T> submitWaiting(Callable<T> task, Duration maxWait)
      throws InterruptedException {
    var future = new SubmittedTask<>(task, lane.settings.decorator());
    Job job = newJob(Kind.TASK, future);
    if (!post(job, NANOSECONDS.convert(maxWait))) {
      throw job.rejection();
    }
    return future;
  }

  @Override
  public Slot enter() throws InterruptedException {
    Checks.notInterrupted();
    return lane.enter(newPass(), Long.MAX_VALUE);
  }

  @Override
  public Slot enter(Duration maxWait) throws InterruptedException {
    Checks.notInterrupted();
    return lane.enter(newPass(), NANOSECONDS.convert(maxWait));
  }

  @Override
  public @Nullable Slot tryEnter() {
    return lane.tryEnter(newPass());
  }

  @Override
  public CompletableFuture<Slot> enterAsync() {
    var future = new SubmittedTask<Slot>();
    Job job = newJob(Kind.ASYNC, future);
    lane.execute(job);
    // Only this thread numbers a new job, and only if it has to queue.
    return job.arrival == 0 ? CompletableFuture.completedFuture(job) : future;
  }

  @Override
  public CompletableFuture<Void> whenRoom() {
    return lane.dispatcher.read(() -> lane.dispatcher.roomWatchers.watch(lane, band));
  }

  @Override
  public void shutdown() {
    lane.shutDown(null);
  }

  @Override
  public List<Runnable> shutdownNow() {
    return lane.shutdownNow();
  }

  @Override
  public boolean isShutdown() {
    return lane.drain.isClosed();
  }

  @Override
  public boolean isTerminated() {
    return lane.drain.isDrained();
  }

  @Override
  public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
    return lane.drain.await(unit.toNanos(timeout));
  }

  @Override
  public void close() {
    if (lane.callerIsInside()) {
      throw new IllegalStateException(
          "lane " + lane.name() + ": its own work cannot wait for it to close; use shutdown()");
    }
    shutdown();
    lane.drain.await(() -> lane.shutDown(job -> lane.drop(job, Reason.CLOSED)));
  }

  Job newJob(Kind kind, SubmittedTask<?> future) {
    Job job = new Job(lane, kind, band, future);
    future.placeAt(job);
    return job;
  }

  private Job newJob(Runnable work) {
    Task task = ExecutedTask.of(work, lane.settings.decorator(), lane.name());
    Job job = new Job(lane, Kind.TASK, band, task);
    job.arrivedNanos = work instanceof Arrived earlier ? earlier.arrivalNanos() : 0;
    return job;
  }

  private Job newPass() {
    Job job = new Job(lane, Kind.INLINE, band, Job.NO_TASK);
    job.thread = Thread.currentThread();
    return job;
  }

  boolean post(Job job, long timeoutNanos) throws InterruptedException {
    Checks.notInterrupted();
    boolean accepted = lane.post(job, timeoutNanos);
    if (!accepted && Thread.interrupted()) {
      throw new InterruptedException();
    }
    return accepted;
  }
}
