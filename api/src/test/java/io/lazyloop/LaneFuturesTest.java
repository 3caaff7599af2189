package io.lazyloop;

import static io.lazyloop.LaneFixture.NOTHING;
import static io.lazyloop.LaneFixture.assertFailsWith;
import static io.lazyloop.LaneFixture.awaitThat;
import static io.lazyloop.LaneFixture.lane;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.completedStage;
import static java.util.concurrent.CompletableFuture.supplyAsync;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lazyloop.LaneFixture.Plug;
import io.lazyloop.LaneRejectedException.Reason;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Futures that the JDK makes around a lane's tasks, and futures that are completed from outside.
 */
class LaneFuturesTest {
  private static int fail() {
    throw new IllegalStateException("from the task");
  }

  @SuppressWarnings("ImmutableEnumChecker") // The lambdas have no state.
  enum Completion {
    CANCEL(future -> future.cancel(true)),
    COMPLETE(future -> future.complete(7)),
    FAIL(future -> future.completeExceptionally(new TimeoutException())),
    OR_TIMEOUT(future -> future.orTimeout(1, MILLISECONDS)),
    ON_TIMEOUT(future -> future.completeOnTimeout(7, 1, MILLISECONDS)),
    COMPLETE_ASYNC(future -> future.completeAsync(() -> 7)),
    OBTRUDE_VALUE(future -> future.obtrudeValue(7)),
    OBTRUDE_EXCEPTION(future -> future.obtrudeException(new TimeoutException()));

    private final Consumer<CompletableFuture<Integer>> action;

    Completion(Consumer<CompletableFuture<Integer>> action) {
      this.action = action;
    }

    /** Returns the value or the failure that the future then has. */
    Object applyTo(CompletableFuture<Integer> future) {
      action.accept(future);
      return future.handle((value, failure) -> failure == null ? value : failure).join();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"EXPIRED", "CLOSED"})
  void aStageIsNeverDroppedSinceOnlyItsTaskCanEndIt(Reason reason) {
    CompletableFuture<Integer> done = completedFuture(1);
    try (Lane lane = Lane.builder("test").limit(1).deadline(Duration.ofMillis(1)).build()) {
      Slot plug = lane.enterAsync().join();
      List<CompletableFuture<Boolean>> stages =
          List.of(
              supplyAsync(Thread::interrupted, lane.band(Priority.LOW)),
              new CompletableFuture<Boolean>().completeAsync(Thread::interrupted, lane),
              done.thenApplyAsync(_ -> Thread.interrupted(), lane),
              done.thenCombineAsync(done, (_, _) -> Thread.interrupted(), lane));
      assertFailsWith(Reason.EXPIRED, lane.submit(NOTHING));
      if (reason == Reason.CLOSED) {
        assertThat(lane.shutdownNow()).isEmpty();
      }
      plug.close();
      assertThat(stages).extracting(CompletableFuture::join).containsOnly(reason == Reason.CLOSED);
    }
  }

  @Test
  void aCompletionServiceTakesEveryTaskAsItEnded() throws Exception {
    try (Lane lane = lane(1, 3)) {
      for (Executor entrance : List.of(lane, lane.band(Priority.LOW))) {
        var service = new ExecutorCompletionService<Integer>(entrance);
        assertThat(service.submit(() -> 1)).isSameAs(service.take());
        Future<Integer> failed = service.submit(LaneFuturesTest::fail);
        assertThat(service.take()).isSameAs(failed);
        assertThat(failed.exceptionNow()).hasMessage("from the task");
      }
      assertThat(lane.stats().failed()).isEqualTo(2);

      var service = new ExecutorCompletionService<Integer>(lane.band(Priority.MEDIUM));
      try (Plug _ = Plug.in(lane)) {
        service.submit(() -> 1).cancel(false);
        assertThat(service.take()).isCancelled();
        assertThat(lane.stats().queued()).isZero();
        var _ = service.submit(NOTHING, 1);
        lane.shutdownNow();
        assertFailsWith(Reason.CLOSED, service.take());
      }
    }
  }

  @Test
  void aTaskWhoseFutureIsOutOfReachRunsInsteadOfBeingDropped() throws Exception {
    try (Lane lane = Lane.builder("test").limit(1).deadline(Duration.ofMillis(1)).build()) {
      Slot plug = lane.enterAsync().join();
      var service = new ExecutorCompletionService<Boolean>(task -> lane.execute(task));
      var _ = service.submit(Thread::interrupted);
      var minimal = completedStage(1).thenApplyAsync(_ -> Thread.interrupted(), lane);
      assertFailsWith(Reason.EXPIRED, lane.submit(NOTHING));
      assertThat(lane.shutdownNow()).isEmpty();
      assertThat(lane.stats().queued()).isEqualTo(2);
      plug.close();
      assertThat(service.take().get()).as("interrupted").isTrue();
      assertThat(minimal.toCompletableFuture().get()).as("interrupted").isTrue();
    }
  }

  @Test
  void aFailureThatOnlyTheFutureSeesIsCounted() {
    Lane lane = lane(1, 9);
    try (lane;
        Plug _ = Plug.in(lane)) {

      lane.execute(new FutureTask<>(LaneFuturesTest::fail));
      var cancelled = new FutureTask<>(LaneFuturesTest::fail);
      lane.execute(cancelled);
      cancelled.cancel(false);
    }
    assertThat(lane.stats())
        .extracting(LaneStats::completed, LaneStats::failed, LaneStats::cancelled)
        .containsExactly(1L, 1L, 1L);
  }

  @ParameterizedTest
  @EnumSource
  void aFutureCompletedFromOutsideHasFreedItsPlace(Completion completion) {
    try (Lane lane = lane(1, 1);
        Plug _ = Plug.in(lane)) {
      CompletableFuture<Integer> queued = lane.submit(() -> 1);
      CompletableFuture<Integer> seen = queued.handle((_, _) -> lane.stats().queued());
      completion.applyTo(queued);
      assertThat(seen.join()).isZero();

      assertThat(lane.stats().cancelled()).isOne();
    }
  }

  @ParameterizedTest
  @EnumSource
  void aFutureCompletedFromOutsideInterruptsItsTaskAndKeepsThatOutcome(Completion completion)
      throws Exception {
    CountDownLatch started = new CountDownLatch(2);
    Callable<Integer> endless =
        () -> {
          started.countDown();
          new CountDownLatch(1).await();
          return 1;
        };
    try (Lane lane = lane(1, 0);
        OffloadPool pool = OffloadPool.io("test").build()) {
      var running = List.of(lane.submit(endless), pool.submit(endless::call));
      started.await();
      for (CompletableFuture<Integer> future : running) {
        assertThat(completion.applyTo(future)).isNotInstanceOf(InterruptedException.class);
      }
    }
  }

  @Test
  void aWatchForRoomThatWasGivenUpIsForgotten() {
    try (Lane lane = lane(1, 0);
        Plug _ = Plug.in(lane)) {
      var room = new WeakReference<>(lane.whenRoom());
      assertThatThrownBy(room.get().orTimeout(1, MILLISECONDS)::join)
          .hasCauseInstanceOf(TimeoutException.class);
      awaitThat(
          () -> {
            System.gc();
            return room.get() == null;
          });
    }
  }
}
