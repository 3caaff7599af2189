package io.lazyloop;

import static io.lazyloop.LaneFixture.NOTHING;
import static io.lazyloop.LaneFixture.assertFailsWith;
import static io.lazyloop.LaneFixture.assertRejected;
import static io.lazyloop.LaneFixture.awaitThat;
import static io.lazyloop.LaneFixture.inBackground;
import static io.lazyloop.LaneFixture.lane;
import static io.lazyloop.LaneFixture.unchecked;
import static io.lazyloop.LaneFixture.waitingPost;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lazyloop.LaneFixture.Plug;
import io.lazyloop.LaneRejectedException.Reason;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Every way in which a task can end, and where that shows. */
class LaneOutcomeTest {
  private final BlockingQueue<Throwable> uncaught = new LinkedBlockingQueue<>();
  private final AtomicInteger ran = new AtomicInteger();
  private Thread.UncaughtExceptionHandler previousHandler;

  private final class Droppable implements DroppableTask {
    final CompletableFuture<Reason> told = new CompletableFuture<>();

    @Override
    public void run() {
      ran.incrementAndGet();
    }

    @Override
    public void dropped(LaneRejectedException why) {
      told.complete(why.reason());
    }
  }

  @BeforeEach
  void captureUncaught() {
    previousHandler = Thread.getDefaultUncaughtExceptionHandler();
    Thread.setDefaultUncaughtExceptionHandler((_, failure) -> uncaught.add(failure));
  }

  @AfterEach
  void restoreHandler() {
    Thread.setDefaultUncaughtExceptionHandler(previousHandler);
    assertThat(uncaught).isEmpty();
  }

  @Test
  void aFailureShowsOnceAndTheLaneCarriesOn() throws Exception {
    Error failure = new Error("boom");
    Runnable failing =
        () -> {
          throw failure;
        };
    try (Lane lane = lane(1, 4)) {
      lane.execute(failing);
      assertThatThrownBy(lane.submit(failing)::get).cause().isSameAs(failure);
      assertThat(uncaught.take()).isSameAs(failure);
      assertThat(lane.submit(() -> 7).get()).isEqualTo(7);
      assertThat(lane.stats().failed()).isEqualTo(2);
    }
  }

  @Test
  void theSlotIsFreeWhenTheResultArrives() throws Exception {
    try (Lane lane = lane(1, 0)) {
      for (int i = 1; i <= 500; i++) {
        assertThat(lane.submit(ran::incrementAndGet).get()).isEqualTo(i);
      }
    }
  }

  @Test
  void expiredWorkFreesItsPlaceWhileTheSlotsStayBusy() throws Exception {
    try (Lane lane = Lane.builder("test").limit(1).deadline(Duration.ofMillis(20)).build();
        Slot _ = lane.enter()) {
      Droppable droppable = new Droppable();
      FutureTask<Integer> foreign = new FutureTask<>(ran::incrementAndGet);
      lane.execute(droppable);
      lane.execute(foreign);
      lane.execute(ran::incrementAndGet);
      assertFailsWith(Reason.EXPIRED, lane.band(Priority.LOW).submit(ran::incrementAndGet));
      assertFailsWith(Reason.EXPIRED, inBackground(lane::enter));

      assertThat(droppable.told.get()).isEqualTo(Reason.EXPIRED);
      awaitThat(foreign::isCancelled);
      assertThat(uncaught.take()).hasMessage("lane test: deadline passed while queued");
      assertThat(lane.stats())
          .extracting(LaneStats::queued, LaneStats::expired)
          .containsExactly(0, 5L);
    }
    assertThat(ran).hasValue(0);
  }

  @Test
  void workThatIsLateForItsThreadNeverStarts() {
    try (Lane lane = Lane.builder("test").deadline(Duration.ofNanos(1)).build()) {
      assertFailsWith(Reason.EXPIRED, lane.submit(ran::incrementAndGet));
    }
    assertThat(ran).hasValue(0);
  }

  @Test
  void cancellingFreesThePlaceOrInterrupts() throws Exception {
    try (Lane lane = lane(1, 1)) {
      CountDownLatch started = new CountDownLatch(1);
      Future<?> running =
          lane.submit(
              () -> {
                started.countDown();
                Thread.sleep(Duration.ofHours(1));
                return null;
              });
      started.await();
      assertThat(lane.submit(ran::incrementAndGet).cancel(false)).isTrue();
      Future<Boolean> next = lane.submit(Thread::interrupted);
      assertThat(running.cancel(true)).isTrue();
      assertThat(next.get()).isFalse();
      assertThat(lane.stats().cancelled()).isOne();
    }
    assertThat(ran).hasValue(0);
  }

  @Test
  void closingWaitsForWorkThatWorkPosted() {
    Lane lane = lane(1, 1);
    try (Plug _ = Plug.in(lane)) {
      lane.execute(unchecked(() -> lane.post(() -> lane.followUp(ran::incrementAndGet))));
      Future<Boolean> outsider = waitingPost(lane, Priority.HIGH, ran::incrementAndGet);
      lane.shutdown();
      assertFailsWith(Reason.CLOSED, outsider);
      assertRejected(Reason.CLOSED, () -> lane.tryExecute(NOTHING));
      lane.followUp(ran::incrementAndGet);
      assertThat(lane.isTerminated()).isFalse();
    }
    lane.close();
    assertThat(ran).hasValue(2);
    assertThat(lane.isTerminated()).isTrue();
    assertRejected(Reason.CLOSED, () -> lane.followUp(NOTHING));
  }

  @Test
  void aForcedShutdownAccountsForEachTaskOnce() throws Exception {
    Lane lane = lane(1, 4);
    Future<Boolean> running = startSleeper(lane);
    Runnable plain = ran::incrementAndGet;
    Droppable droppable = new Droppable();
    lane.execute(plain);
    lane.execute(droppable);
    Future<Integer> submitted = lane.submit(ran::incrementAndGet);
    Future<Slot> inline = inBackground(lane::enter);
    awaitThat(() -> lane.stats().queued() == 4);
    Future<Boolean> waiting = waitingPost(lane, Priority.HIGH, plain);

    assertThat(lane.shutdownNow()).containsExactly(plain);

    assertThat(lane.awaitTermination(50, SECONDS)).isTrue();
    assertThat(droppable.told).isCompletedWithValue(Reason.CLOSED);
    assertFailsWith(Reason.CLOSED, submitted);
    assertFailsWith(Reason.CLOSED, inline);
    assertFailsWith(Reason.CLOSED, waiting);
    assertThatThrownBy(running::get).hasCauseInstanceOf(InterruptedException.class);
    assertThat(ran).hasValue(0);
  }

  @Test
  void anInterruptForcesTheCloseAndLosesNothing() throws Exception {
    Lane lane = lane(1, 1);
    var _ = startSleeper(lane);
    lane.execute(ran::incrementAndGet);
    Thread.currentThread().interrupt();
    lane.close();
    assertThat(Thread.interrupted()).isTrue();
    assertThat(uncaught.poll()).hasMessage("lane test: closed");
    assertThat(ran).hasValue(0);
  }

  @Test
  void aTaskCannotWaitForItsOwnLaneToClose() {
    try (Lane lane = lane(1, 0)) {
      assertThatThrownBy(lane.submit(lane::close)::get)
          .hasCauseInstanceOf(IllegalStateException.class);
    }
  }

  @Test
  void aFaultyPolicyIsReportedAndLosesNothing() throws Exception {
    LaneGroup group = new LaneGroup(1, _ -> null);
    try (Lane lane = Lane.builder("test").group(group).build();
        Plug _ = Plug.in(lane)) {
      lane.execute(ran::incrementAndGet);
    }
    assertThat(uncaught.take()).hasMessageContaining("admission policy");
    assertThat(ran).hasValue(1);
  }

  @Test
  void batchesMayBeLargerThanTheLaneAndComeFromInsideIt() throws Exception {
    List<Callable<Integer>> tasks = Collections.nCopies(20, ran::incrementAndGet);
    try (Lane lane = lane(1, 1)) {
      assertThat(lane.submit(() -> lane.invokeAll(tasks)).get().stream().map(Future::resultNow))
          .isSorted()
          .hasSize(20);
      Callable<Integer> failing =
          () -> {
            throw new ArithmeticException();
          };
      assertThat(lane.invokeAny(List.of(failing, failing, failing, () -> 7))).isEqualTo(7);
      assertThatThrownBy(() -> lane.invokeAny(List.of(failing, failing)))
          .isInstanceOf(ExecutionException.class)
          .hasCauseInstanceOf(ArithmeticException.class);
    }
  }

  @Test
  void batchesEndWhenTheirTasksCannotStart() throws Exception {
    List<Callable<Integer>> tasks = Collections.nCopies(3, ran::incrementAndGet);
    try (Lane lane = lane(1, 1);
        Plug _ = Plug.in(lane)) {
      assertThat(lane.invokeAll(tasks, 5, MILLISECONDS)).hasSize(3).allMatch(Future::isCancelled);
      assertThatThrownBy(() -> lane.invokeAny(tasks, 5, MILLISECONDS))
          .isInstanceOf(TimeoutException.class);
    }
    try (Lane lane = Lane.builder("test").deadline(Duration.ofNanos(1)).build()) {
      assertThatThrownBy(() -> lane.invokeAny(tasks))
          .hasCauseInstanceOf(LaneRejectedException.class);
    }
    assertThat(ran).hasValue(0);
  }

  private static Future<Boolean> startSleeper(Lane lane) throws InterruptedException {
    CountDownLatch started = new CountDownLatch(1);
    Future<Boolean> sleeper =
        lane.submit(
            () -> {
              started.countDown();
              return new CountDownLatch(1).await(50, SECONDS);
            });
    started.await();
    return sleeper;
  }
}
