package io.lazyloop;

import static io.lazyloop.LaneFixture.awaitThat;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.supplyAsync;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Seeded mixes of every way to submit to a lane or a pool with every way to end. Each accepted task
 * must end once, its caller must learn how, and the statistics must agree with what the callers
 * saw.
 */
@SuppressWarnings("EnumOrdinal") // A seed picks constants by their index.
class LaneEndingsPropertyTest {
  private static final int POSTERS = 3;
  private static final int POSTS_EACH = 120;

  private enum Way {
    EXECUTE,
    TRY_EXECUTE,
    POST,
    TIMED_POST,
    FOLLOW_UP,
    SUBMIT,
    SUBMIT_WAITING,
    INVOKE_ALL,
    INVOKE_ANY,
    PRODUCE,
    FUTURE_TASK,
    SUPPLY_ASYNC,
    THEN_APPLY_ASYNC,
    COMPLETION_SERVICE,
    ENTER,
    TIMED_ENTER,
    TRY_ENTER,
    ENTER_ASYNC,
    POOL_CALL,
    POOL_TIMED_CALL,
    POOL_CALL_UNINTERRUPTIBLY,
    POOL_SUBMIT,
    POOL_FUTURE_TASK,
    POOL_SUPPLY_ASYNC,
    POOL_COMPLETION_SERVICE;

    boolean isPool() {
      return compareTo(POOL_CALL) >= 0;
    }
  }

  /** How a task ended, as its caller was told. */
  private enum Told {
    RETURNED,
    THREW,
    DROPPED,
    STOPPED
  }

  private static final class Thrown extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  private final Queue<Task> tasks = new ConcurrentLinkedQueue<>();
  private final AtomicInteger running = new AtomicInteger();
  private final AtomicInteger mostRunning = new AtomicInteger();
  private final AtomicInteger leaks = new AtomicInteger();
  private final Lane leaky = Lane.builder("leaky").build();
  private Lane lane;
  private OffloadPool pool;
  private boolean hasTimeLimit;

  @ParameterizedTest
  @MethodSource("io.lazyloop.LanePropertyTest#seeds")
  void everyAcceptedTaskEndsOnceAndItsCallerLearnsHow(long seed) throws Exception {
    SplittableRandom random = new SplittableRandom(seed);
    build(random);
    List<Throwable> reported;
    try (Reports reports = new Reports()) {
      postAndClose(random);
      reported = reports.all;
    }
    for (Task task : tasks) {
      task.awaitAndCheckEnding();
    }
    checkLaneCounts();
    checkPoolCounts();
    assertThat(mostRunning.get()).isLessThanOrEqualTo(lane.stats().limit());
    assertThat(leaky.stats().failed()).isEqualTo(leaks.get());
    assertThat(reported).filteredOn(Thrown.class::isInstance).hasSize(count(Task::threwUncaught));
    assertThat(reported).hasSize(count(Task::threwUncaught) + leaks.get());
  }

  private void build(SplittableRandom random) {
    LaneBuilder builder =
        Lane.builder("lane").limit(1 + random.nextInt(3)).queueCapacity(random.nextInt(12));
    OffloadPool.Builder poolBuilder =
        OffloadPool.io("pool").workers(1 + random.nextInt(2)).queuePerWorker(random.nextInt(4));
    if (random.nextBoolean()) {
      builder.deadline(upTo(random, 1_000_000));
    }
    hasTimeLimit = random.nextInt(3) == 0;
    if (hasTimeLimit) {
      builder.timeLimit(upTo(random, 200_000));
    }
    if (random.nextBoolean()) {
      builder.group(new LaneGroup(1 + random.nextInt(3))).quotas(30, 30, 40);
    }
    if (random.nextBoolean()) {
      builder.taskDecorator(task -> task);
      poolBuilder.taskDecorator(task -> task);
    }
    lane = builder.build();
    pool = poolBuilder.build();
  }

  private void postAndClose(SplittableRandom random) throws Exception {
    List<Future<?>> posters = new ArrayList<>();
    for (int i = 0; i < POSTERS; i++) {
      SplittableRandom own = random.split();
      FutureTask<?> poster =
          new FutureTask<>(
              () -> {
                for (int post = 0; post < POSTS_EACH; post++) {
                  new Task(own).post(own);
                }
                return true;
              });
      (i == 0 ? Thread.ofPlatform() : Thread.ofVirtual()).start(poster);
      posters.add(poster);
    }
    int after = random.nextInt(POSTERS * POSTS_EACH);
    awaitThat(() -> tasks.size() >= after);
    switch (random.nextInt(4)) {
      case 0 -> lane.shutdown();
      case 1, 2 -> {
        assertThat(lane.shutdownNow()).isEmpty();
        pool.closeNow();
      }
      default -> {}
    }
    for (Future<?> poster : posters) {
      poster.get();
    }
    lane.close();
    pool.close();
    leaky.close();
  }

  private void checkLaneCounts() {
    LaneStats end = lane.stats();
    int accepted = count(task -> !task.way.isPool() && task.accepted);
    int ran = count(task -> !task.way.isPool() && task.ran());
    int threw = count(task -> !task.way.isPool() && task.ran() && task.fails && !task.isStage());
    // A future of the JDK's can be stopped after the lane has started its task, which then skips
    // the work.
    int skipped = count(task -> !task.way.isPool() && task.mayHaveBeenSkipped());
    assertThat(end.running() + end.queued() + end.waiting()).isZero();
    assertThat(end.accepted())
        .isEqualTo(end.completed() + end.failed() + end.cancelled() + end.expired())
        .isBetween((long) accepted, (long) accepted + count(task -> task.mayHaveBeenQueued));
    assertThat(end.accepted() + end.rejected()).isEqualTo(count(task -> !task.way.isPool()));
    assertThat(end.completed() + end.failed()).isBetween((long) ran, (long) ran + skipped);
    int hidden = count(task -> !task.way.isPool() && task.givenUp && task.way == Way.FUTURE_TASK);
    long mostFailed = hasTimeLimit ? ran + skipped : threw + hidden;
    assertThat(end.failed()).isBetween((long) threw - hidden, mostFailed);
  }

  private void checkPoolCounts() {
    OffloadPool.Stats end = pool.stats();
    assertThat(end.queued() + end.waiting()).isZero();
    assertThat(end.succeeded() + end.failed() + end.cancelled())
        .isEqualTo(count(task -> task.way.isPool() && task.accepted));
  }

  private int count(Predicate<Task> test) {
    return (int) tasks.stream().filter(test).count();
  }

  private static Duration upTo(SplittableRandom random, int nanos) {
    return Duration.ofNanos(1 + random.nextInt(nanos));
  }

  private final class Task implements DroppableTask {
    final Way way;
    final boolean fails;
    private final boolean leaksASlot;
    private final long workNanos;
    private final AtomicInteger runs = new AtomicInteger();
    private final List<Told> told = new CopyOnWriteArrayList<>();

    // Written by the poster.
    boolean accepted;
    boolean givenUp;

    /** A closed lane tells a caller of enter the same, whether or not it had a place by then. */
    boolean mayHaveBeenQueued;

    private Callable<Future<?>> future;

    Task(SplittableRandom random) {
      way = Way.values()[random.nextInt(Way.values().length)];
      fails = random.nextInt(4) == 0;
      leaksASlot = random.nextInt(10) == 0 && !way.name().contains("ENTER");
      workNanos = random.nextInt(3) == 0 ? random.nextInt(300_000) : 0;
      tasks.add(this);
    }

    void post(SplittableRandom random) throws Exception {
      try {
        accepted = offer(lane.band(Priority.values()[random.nextInt(3)]), random);
      } catch (RejectedExecutionException refused) {
        accepted = false;
      }
      Thread.interrupted(); // A forced shutdown interrupts a caller that has entered.
    }

    private boolean offer(Entrance band, SplittableRandom random) throws Exception {
      Duration patience = upTo(random, 300_000);
      Executor executor = way.isPool() ? pool : band;
      switch (way) {
        case EXECUTE -> band.execute(this);
        case TRY_EXECUTE -> {
          return band.tryExecute(this);
        }
        case POST -> band.post(this);
        case TIMED_POST -> {
          return band.post(this, patience);
        }
        case FOLLOW_UP -> lane.followUp(this);
        case SUBMIT -> watch(band.submit(this::work), random);
        case SUBMIT_WAITING -> watch(band.submitWaiting(this::work, patience), random);
        case INVOKE_ALL -> watch(lane.<Boolean>invokeAll(List.of(this::work)).getFirst(), random);
        case INVOKE_ANY -> call(() -> lane.invokeAny(List.of(this::work)));
        case PRODUCE -> {
          Result<Integer> result = Result.produce(band, 1, sink -> work());
          call(result::list);
        }
        case FUTURE_TASK, POOL_FUTURE_TASK -> {
          FutureTask<Boolean> task = new FutureTask<>(this::work);
          executor.execute(task);
          watch(task, random);
        }
        case SUPPLY_ASYNC, POOL_SUPPLY_ASYNC -> watch(supplyAsync(this::work, executor), random);
        case THEN_APPLY_ASYNC -> {
          // The stage would hide a refusal among its failures, so its task is posted afterwards.
          List<Runnable> made = new ArrayList<>();
          Future<Boolean> stage = completedFuture(1).thenApplyAsync(_ -> work(), made::add);
          executor.execute(made.getFirst());
          watch(stage, random);
        }
        case COMPLETION_SERVICE, POOL_COMPLETION_SERVICE -> {
          var service = new ExecutorCompletionService<Boolean>(executor);
          watch(service.submit(this::work), random);
          future = service::take;
        }
        case ENTER -> {
          return pass(band::enter);
        }
        case TIMED_ENTER -> {
          return pass(() -> band.enter(patience));
        }
        case TRY_ENTER -> {
          return pass(band::tryEnter);
        }
        case ENTER_ASYNC -> passAsync(band.enterAsync(), random.nextBoolean(), patience);
        case POOL_CALL -> call(() -> pool.call(this::work));
        case POOL_TIMED_CALL -> {
          givenUp = true;
          call(() -> pool.call(this::work, patience));
        }
        case POOL_CALL_UNINTERRUPTIBLY -> call(() -> pool.callUninterruptibly(this::work));
        case POOL_SUBMIT -> watch(pool.submit(this::work), random);
      }
      return true;
    }

    /** Keeps a future to check later, and sometimes gives up on it. */
    private void watch(Future<Boolean> watched, SplittableRandom random) {
      future = () -> watched;
      int ending = random.nextInt(8);
      givenUp = ending < 3;
      if (ending == 0 && watched instanceof CompletableFuture<Boolean> completable) {
        var _ = completable.orTimeout(random.nextInt(200_000), NANOSECONDS);
      } else if (ending == 1 && watched instanceof CompletableFuture<Boolean> completable) {
        completable.complete(false);
      } else if (givenUp) {
        watched.cancel(random.nextBoolean());
      }
    }

    /** Waits for the outcome. A refusal is thrown as it is. */
    private void call(Callable<?> blocking) throws Exception {
      try {
        told.add(Boolean.FALSE.equals(blocking.call()) ? Told.STOPPED : Told.RETURNED);
      } catch (ExecutionException wrapped) {
        told.add(toldBy(wrapped.getCause()));
      } catch (Thrown | TimeoutException | CancellationException failure) {
        told.add(toldBy(failure));
      }
    }

    private Told toldBy(Throwable failure) {
      return switch (failure) {
        case CompletionException wrapped -> toldBy(wrapped.getCause());
        case Thrown _ -> Told.THREW;
        case LaneRejectedException _ -> Told.DROPPED;
        case TimeoutException _, CancellationException _ -> Told.STOPPED;
        default -> throw new AssertionError(failure);
      };
    }

    private boolean pass(Callable<Slot> enter) throws Exception {
      try (Slot slot = enter.call()) {
        if (slot != null) {
          workIn(slot);
        }
        return slot != null;
      } catch (LaneRejectedException why) {
        if (why.reason() != LaneRejectedException.Reason.EXPIRED) {
          mayHaveBeenQueued = why.reason() == LaneRejectedException.Reason.CLOSED;
          return false;
        }
        told.add(Told.DROPPED);
        return true;
      }
    }

    private void passAsync(CompletableFuture<Slot> entry, boolean impatient, Duration patience) {
      givenUp = impatient;
      if (impatient) {
        var _ = entry.orTimeout(patience.toNanos(), NANOSECONDS);
      }
      CompletableFuture<Boolean> ended =
          entry.handleAsync(
              (slot, failure) -> {
                if (failure != null) {
                  return told.add(toldBy(failure));
                }
                try (slot) {
                  workIn(slot);
                }
                return true;
              },
              Thread::startVirtualThread);
      future =
          () -> {
            ended.get();
            return null;
          };
    }

    private void workIn(Slot slot) {
      try {
        work();
        told.add(Told.RETURNED);
      } catch (Thrown failure) {
        slot.fail();
        told.add(Told.THREW);
      }
    }

    private boolean work() {
      runs.incrementAndGet();
      int slots = way.isPool() || way == Way.FOLLOW_UP ? 0 : 1;
      mostRunning.accumulateAndGet(running.addAndGet(slots), Math::max);
      LockSupport.parkNanos(workNanos);
      running.addAndGet(-slots);
      if (leaksASlot && leaky.tryEnter() != null) {
        leaks.incrementAndGet();
      }
      if (fails) {
        throw new Thrown();
      }
      return true;
    }

    @Override
    public void run() {
      told.add(fails ? Told.THREW : Told.RETURNED);
      work();
    }

    @Override
    public void dropped(LaneRejectedException why) {
      told.add(Told.DROPPED);
    }

    boolean ran() {
      return runs.get() > 0;
    }

    boolean threwUncaught() {
      return fails && ran() && way.compareTo(Way.FOLLOW_UP) <= 0;
    }

    /** A stage hides its outcome from the lane. */
    boolean isStage() {
      return way == Way.SUPPLY_ASYNC || way == Way.THEN_APPLY_ASYNC;
    }

    boolean mayHaveBeenSkipped() {
      return accepted
          && !ran()
          && (isStage() || way == Way.FUTURE_TASK)
          && (givenUp || hasTimeLimit);
    }

    void awaitAndCheckEnding() throws Exception {
      Future<?> watched = future == null ? null : future.call();
      if (watched != null) {
        call(watched::get);
      }
      String what = way + " was told " + told;
      assertThat(told).as(what).hasSize(accepted ? 1 : 0);
      Told ending = accepted ? told.getFirst() : Told.DROPPED;
      switch (ending) {
        case RETURNED, THREW -> {
          assertThat(runs).as(what).hasValue(1);
          assertThat(fails).as(what).isEqualTo(ending == Told.THREW);
        }
        case DROPPED -> assertThat(runs).as(what).hasValue(0);
        case STOPPED -> {
          assertThat(runs).as(what).hasValueBetween(0, 1);
          // A FutureTask hears of a drop, and a pool's job of closeNow, as a cancellation.
          assertThat(givenUp || hasTimeLimit || way == Way.FUTURE_TASK || way.isPool())
              .as(what)
              .isTrue();
        }
      }
    }
  }
}
