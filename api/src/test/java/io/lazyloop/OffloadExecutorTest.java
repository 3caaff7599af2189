package io.lazyloop;

import static io.lazyloop.LaneFixture.NOTHING;
import static io.lazyloop.LaneFixture.awaitThat;
import static io.lazyloop.LaneFixture.inBackground;
import static java.util.concurrent.CompletableFuture.supplyAsync;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lazyloop.LaneFixture.Plug;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class OffloadExecutorTest {
  private static OffloadPool oneWorker(int places) {
    return OffloadPool.io("test").workers(1).queuePerWorker(places).build();
  }

  @Test
  void runsTasksAndCountsAndReportsTheirFailures() throws Exception {
    RuntimeException failure = new IllegalStateException();
    Runnable fails =
        () -> {
          throw failure;
        };
    OffloadPool pool = oneWorker(5);
    try (Reports reports = new Reports()) {
      try (pool) {
        assertThat(supplyAsync(() -> Thread.currentThread().getName(), pool).get())
            .isEqualTo("lazyloop-offload-test-0");
        pool.execute(fails);
        assertThatThrownBy(CompletableFuture.runAsync(fails, pool)::get).cause().isSameAs(failure);
      }
      assertThat(reports.all).containsExactly(failure);
    }
    assertThat(pool.stats())
        .extracting(OffloadPool.Stats::succeeded, OffloadPool.Stats::failed)
        .containsExactly(2L, 1L);
  }

  @Test
  @Timeout(10)
  void closeNowInterruptsAJobThatWasCancelledWithoutAnInterrupt() throws Exception {
    CountDownLatch started = new CountDownLatch(1);
    OffloadPool pool = oneWorker(0);
    Future<Boolean> job =
        pool.submit(
            () -> {
              started.countDown();
              return new CompletableFuture<Boolean>().get();
            });
    started.await();
    job.cancel(false);
    pool.closeNow();
    awaitThat(() -> pool.stats().cancelled() == 1);
  }

  @Test
  void aFullPoolRefusesUntilAFutureIsGivenUp() {
    try (OffloadPool pool = oneWorker(1);
        Plug _ = Plug.in(pool)) {
      CompletableFuture<Integer> submitted = pool.submit(() -> 1);
      assertThatThrownBy(() -> pool.execute(NOTHING))
          .isInstanceOf(RejectedExecutionException.class);
      CompletableFuture<Integer> seen = submitted.handle((_, _) -> pool.stats().queued());
      var _ = submitted.orTimeout(1, MILLISECONDS);
      assertThat(seen.join()).isZero();

      pool.execute(NOTHING);
    }
  }

  @Test
  void closeNowLeavesNoTaskHangingOrUnreported() throws Exception {
    try (Reports reports = new Reports();
        OffloadPool pool = oneWorker(5)) {
      var service = new ExecutorCompletionService<Boolean>(pool);
      try (Plug _ = Plug.in(pool)) {
        Future<Integer> submitted = pool.submit(() -> 1);
        FutureTask<Integer> task = new FutureTask<>(() -> 1);
        pool.execute(task);
        pool.execute(NOTHING);
        var _ = service.submit(Thread::interrupted);
        pool.closeNow();
        assertThat(List.of(submitted, task)).allMatch(Future::isCancelled);
        assertThat(reports.all).singleElement().isInstanceOf(CancellationException.class);
      }
      assertThat(service.take().get()).as("it ran, interrupted").isTrue();
    }
  }

  @Test
  void theCallbackOfADroppedJobIsToldThatItCannotWaitForThePool() throws Exception {
    try (OffloadPool pool = oneWorker(5);
        Plug _ = Plug.in(pool)) {
      var closed = pool.submit(() -> 1).exceptionally(_ -> 0).thenRun(pool::close);
      pool.closeNow();
      assertThatThrownBy(closed::get).cause().hasMessageContaining("cannot wait for its own pool");
    }
  }

  /** There are as many places as posters, and each poster holds at most one. */
  @Test
  void neverRefusesWhileAQueueHasRoom() throws Exception {
    int posters = 3;
    List<Plug> plugs = new ArrayList<>();
    try (OffloadPool pool = OffloadPool.io("test").workers(posters).queuePerWorker(1).build()) {
      List<FutureTask<?>> loops = new ArrayList<>();
      for (int i = 0; i < posters; i++) {
        plugs.add(Plug.in(pool));
        loops.add(
            new FutureTask<>(
                () -> {
                  for (int post = 0; post < 20_000; post++) {
                    pool.submit(() -> 1).cancel(false);
                  }
                  return true;
                }));
      }
      try {
        loops.forEach(loop -> Thread.ofPlatform().start(loop));
        for (Future<?> loop : loops) {
          loop.get();
        }
      } finally {
        plugs.forEach(Plug::close);
      }
    }
  }

  @Test
  void aCallerThatStartsToWaitAsAPlaceComesFreeTakesIt() {
    try (OffloadPool pool = oneWorker(1);
        Plug _ = Plug.in(pool)) {
      for (int round = 0; round < 200; round++) {
        Future<Integer> queued = pool.submit(() -> 1);
        long fullPosts = pool.stats().fullPosts();
        Future<Integer> caller = inBackground(() -> pool.call(() -> 1));
        while (pool.stats().fullPosts() == fullPosts) {
          Thread.onSpinWait();
        }
        queued.cancel(false);
        awaitThat(() -> pool.stats().queued() == 1);
        caller.cancel(true);
        long cancelled = 2L * (round + 1);
        awaitThat(() -> pool.stats().cancelled() == cancelled);
      }
    }
  }
}
