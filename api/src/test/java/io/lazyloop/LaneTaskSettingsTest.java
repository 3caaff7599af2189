package io.lazyloop;

import static io.lazyloop.LaneFixture.NOTHING;
import static io.lazyloop.LaneFixture.assertFailsWith;
import static io.lazyloop.LaneFixture.awaitThat;
import static java.util.concurrent.CompletableFuture.supplyAsync;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lazyloop.LaneFixture.Plug;
import io.lazyloop.LaneRejectedException.Reason;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

/** The time limit and the task decorator, and what a lane says of its settings. */
class LaneTaskSettingsTest {
  private static final Duration SHORT = Duration.ofMillis(5);
  private static final ThreadLocal<String> USER = new ThreadLocal<>();

  private static Runnable carryUser(Runnable task) {
    String user = USER.get();
    return () -> {
      USER.set(user);
      try {
        task.run();
      } finally {
        USER.remove();
      }
    };
  }

  @Test
  void aTaskPastTheTimeLimitFailsAtOnceAndKeepsItsSlotUntilItEnds() {
    Lane lane = Lane.builder("test").limit(2).timeLimit(SHORT).build();
    try (lane;
        Plug stubborn = new Plug()) {
      for (Future<?> future :
          List.of(
              lane.submit(stubborn),
              new ExecutorCompletionService<Integer>(lane).submit(stubborn, 1))) {
        assertThatThrownBy(future::get)
            .cause()
            .isInstanceOf(TimeoutException.class)
            .hasMessage("lane test: the task ran past the time limit of PT0.005S");
      }
      assertThat(lane.stats().running()).isEqualTo(2);
    }
    assertThat(lane.stats().failed()).isEqualTo(2);
  }

  @Test
  void theTimeLimitInterruptsTasksThatComputeOnEveryProcessor() {
    List<Future<?>> futures = new ArrayList<>();
    try (Lane lane = Lane.builder("test").timeLimit(SHORT).build()) {
      for (int i = 0; i <= Runtime.getRuntime().availableProcessors(); i++) {
        futures.add(
            lane.submit(
                () -> {
                  while (!Thread.currentThread().isInterrupted()) {
                    Thread.onSpinWait();
                  }
                }));
      }
    }
    assertThat(futures).allMatch(future -> future.exceptionNow() instanceof TimeoutException);
  }

  @Test
  void theTimeLimitSparesCallersThatEntered() throws Exception {
    try (Lane lane = Lane.builder("test").limit(2).timeLimit(SHORT).build();
        Slot _ = lane.enter();
        Plug later = new Plug()) {
      assertThatThrownBy(lane.submit(later)::get).hasCauseInstanceOf(TimeoutException.class);
      assertThat(Thread.interrupted()).isFalse();
    }
    try (Lane lane = Lane.builder("test").timeLimit(Duration.ofDays(1_000_000)).build()) {
      assertThat(lane.submit(() -> 1).get()).isOne();
    }
  }

  @Test
  void theDecoratorCarriesThePostersContextIntoEveryKindOfTask() throws Exception {
    List<String> seen = new CopyOnWriteArrayList<>();
    Runnable look = () -> seen.add(USER.get());
    USER.set("ada");
    try (Lane lane = Lane.builder("test").taskDecorator(LaneTaskSettingsTest::carryUser).build();
        OffloadPool pool =
            OffloadPool.io("test").taskDecorator(LaneTaskSettingsTest::carryUser).build()) {
      lane.execute(look);
      lane.band(Priority.LOW).post(look);
      lane.followUp(look);
      pool.execute(look);
      seen.add(lane.submit(USER::get).get());
      seen.add(lane.invokeAny(List.of(USER::get)));
      seen.add(supplyAsync(USER::get, lane).get());
      seen.add(new ExecutorCompletionService<String>(lane).submit(USER::get).get());
      seen.add(pool.call(USER::get));
      seen.add(pool.submit(USER::get).get());
      IOException failure = new IOException();
      OffloadPool.Job<String, IOException> fails =
          () -> {
            throw failure;
          };
      assertThatThrownBy(() -> pool.call(fails)).isSameAs(failure);
      assertThatThrownBy(lane.submit(fails::run)::get).cause().isSameAs(failure);
    } finally {
      USER.remove();
    }
    assertThat(seen).hasSize(10).containsOnly("ada");
  }

  @Test
  void aDecoratedTaskIsStillToldOfItsDropOrHandedBack() {
    try (Lane lane =
            Lane.builder("test").limit(1).taskDecorator(LaneTaskSettingsTest::carryUser).build();
        Plug _ = Plug.in(lane)) {
      Future<Integer> future = lane.submit(() -> 1);
      lane.execute(NOTHING);
      assertThat(lane.shutdownNow()).containsExactly(NOTHING);
      assertFailsWith(Reason.CLOSED, future);
    }
  }

  @Test
  void aDecoratorThatSkipsItsTaskLeavesNobodyWaiting() {
    try (Reports reports = new Reports();
        Lane lane = Lane.builder("test").taskDecorator(_ -> NOTHING).build();
        OffloadPool pool = OffloadPool.io("test").taskDecorator(_ -> NOTHING).build()) {
      for (Future<Integer> future : List.of(lane.submit(() -> 1), pool.submit(() -> 1))) {
        assertThatThrownBy(future::get).cause().hasMessageContaining("did not run the task");
      }
      assertThat(supplyAsync(Thread::interrupted, lane).join()).isTrue();
      assertThat(supplyAsync(Thread::interrupted, pool).join()).isTrue();
      awaitThat(() -> reports.all.size() == 2);
    }
  }

  @Test
  void aTaskThatItsDecoratorDoesNotRunIsDroppedAndNeverRunsLater() throws Exception {
    RuntimeException fault = new IllegalArgumentException("no context");
    for (boolean throwing : List.of(true, false)) {
      List<Runnable> kept = new ArrayList<>();
      Recorder task = new Recorder();
      LaneBuilder settings =
          Lane.builder("test")
              .taskDecorator(
                  given -> {
                    kept.add(given);
                    return () -> {
                      if (throwing) {
                        throw fault;
                      }
                    };
                  });
      try (Reports _ = new Reports();
          Lane lane = settings.build()) {
        lane.execute(task);
        lane.post(task);
        lane.followUp(task);
        awaitThat(() -> lane.stats().failed() == 3);
      }
      kept.forEach(Runnable::run);
      assertThat(task.runs).hasValue(0);
      assertThat(task.drops)
          .hasSize(3)
          .allMatch(why -> why.reason() == Reason.DECORATOR_FAILED)
          .allMatch(why -> fault.equals(why.getCause()) == throwing);
    }
  }

  @Test
  void aTaskRunsOnceAndIsNotDroppedWhateverItsDecoratorDoesAfterwards() {
    Recorder task = new Recorder();
    try (Reports _ = new Reports();
        Lane lane =
            Lane.builder("test")
                .taskDecorator(
                    given ->
                        () -> {
                          given.run();
                          given.run();
                          throw new IllegalStateException("clean-up failed");
                        })
                .build()) {
      lane.execute(task);
    }
    assertThat(task.runs).hasValue(1);
    assertThat(task.drops).isEmpty();
  }

  @Test
  @SuppressWarnings("UnnecessaryMethodReference") // It hides the lane from the service.
  void aSkippedTaskWhoseFutureIsOutOfReachRunsInterrupted() throws Exception {
    try (Reports _ = new Reports();
        Lane lane = Lane.builder("test").taskDecorator(_ -> NOTHING).build();
        OffloadPool pool = OffloadPool.io("test").taskDecorator(_ -> NOTHING).build()) {
      for (Executor executor : List.<Executor>of(lane::execute, pool)) {
        var service = new ExecutorCompletionService<Boolean>(executor);
        var _ = service.submit(Thread::interrupted);
        assertThat(service.take().get()).isTrue();
      }
    }
  }

  private static final class Recorder implements DroppableTask {
    final AtomicInteger runs = new AtomicInteger();
    final List<LaneRejectedException> drops = new CopyOnWriteArrayList<>();

    @Override
    public void run() {
      runs.incrementAndGet();
    }

    @Override
    public void dropped(LaneRejectedException why) {
      drops.add(why);
    }
  }

  @Test
  void aShareOfNoGroupIsRefused() {
    assertThatIllegalStateException()
        .isThrownBy(Lane.builder("a").quantum(2)::build)
        .withMessage("lane a: quantum has no effect without a group");
    assertThatIllegalStateException().isThrownBy(Lane.builder("a").burst(50)::build);
    assertThatIllegalStateException().isThrownBy(Lane.builder("a").rank(1)::build);
  }

  @Test
  void aRefusalNamesWhatWasFull() {
    try (Lane lane = Lane.builder("a").limit(1).queueCapacity(3).quotas(34, 33, 33).build();
        Plug _ = Plug.in(lane)) {
      List<String> texts =
          List.of(
              "lane a: the low band's quota is full",
              "lane a: the low and medium bands' quota is full",
              "lane a: delay queue full");
      int index = 0;
      for (Priority priority : Priority.values()) {
        Entrance band = lane.band(priority);
        String text = texts.get(index++);
        band.execute(NOTHING);
        assertThatThrownBy(() -> band.execute(NOTHING)).hasMessage(text);
        assertThatThrownBy(() -> band.submitWaiting(() -> 1, Duration.ofNanos(1))).hasMessage(text);
        assertThatThrownBy(band::enter).hasMessage(text);
        assertThatThrownBy(band::enterAsync).hasMessage(text);
      }
    }
  }

  @Test
  void aLaneWhoseLockIsHeldKeepsNoTimerWaiting() throws Exception {
    Plug policy = new Plug();

    var interrupted = new CountDownLatch(1);
    AdmissionPolicy slow =
        lanes -> {
          policy.run();
          return lanes.getFirst();
        };
    LaneGroup group = new LaneGroup(2, slow);
    try (Lane lane = Lane.builder("test").group(group).timeLimit(Duration.ofMillis(300)).build();
        policy) {
      Slot held = lane.enterAsync().join();
      var started = new CountDownLatch(1);
      lane.execute(
          () -> {
            started.countDown();
            while (!Thread.interrupted()) {
              LockSupport.park();
            }
            interrupted.countDown();
          });
      started.await();
      lane.execute(NOTHING);
      Thread.ofPlatform().start(held::close);
      assertThat(interrupted.await(10, SECONDS)).isTrue();
      assertThat(new CompletableFuture<Integer>().completeOnTimeout(1, 1, MILLISECONDS).get())
          .isOne();
    }
  }
}
