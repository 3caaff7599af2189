package io.lazyloop;

import static io.lazyloop.LaneFixture.awaitThat;
import static io.lazyloop.LaneFixture.inBackground;
import static io.lazyloop.LaneFixture.lane;
import static java.util.Collections.nCopies;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A batch that is over does not wait for the tasks that it has yet to cancel. */
@Timeout(10)
class LaneBatchTest {
  private final CompletableFuture<Boolean> started = new CompletableFuture<>();

  private int untilInterrupted() throws InterruptedException {
    started.complete(true);
    new CountDownLatch(1).await();
    return 0;
  }

  /** Without a queue the caller is still waiting for room when its batch ends. */
  @ParameterizedTest
  @ValueSource(ints = {0, 9})
  void aTasksBatchEndsAtItsTimeout(int places) throws Exception {
    List<Callable<Integer>> batch = nCopies(3, this::untilInterrupted);
    try (Lane lane = lane(1, places)) {
      var futures = lane.submit(() -> lane.invokeAll(batch, 50, MILLISECONDS)).get();
      assertThat(futures).allMatch(Future::isCancelled);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 9})
  void aTasksBatchEndsAtAnInterrupt(int places) throws Exception {
    List<Callable<Integer>> batch = nCopies(3, this::untilInterrupted);
    CompletableFuture<Throwable> thrown = new CompletableFuture<>();
    try (Lane lane = lane(1, places)) {
      var caller = lane.submit(() -> thrown.complete(catchThrowable(() -> lane.invokeAll(batch))));
      started.get();
      caller.cancel(true);
      assertThat(thrown.get()).isInstanceOf(InterruptedException.class);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 9})
  void aTasksBatchEndsAtTheFirstSuccess(int places) throws Exception {
    try (Lane lane = lane(1, places)) {
      assertThat(lane.submit(() -> lane.invokeAny(winnerAndLosers(lane))).get()).isOne();
    }
  }

  @Test
  void theFirstSuccessEndsAWaitForRoom() throws Exception {
    try (Lane lane = lane(2, 0)) {
      CompletableFuture<Boolean> win = new CompletableFuture<>();
      List<Callable<Boolean>> batch = List.of(win::get, () -> false, () -> false);
      Slot plug = lane.enterAsync().join();
      Future<Boolean> first = inBackground(() -> lane.invokeAny(batch));
      awaitThat(() -> lane.stats().waiting() == 1);
      lane.setLimit(1); // The winner's slot will be no room for the next task.
      try (plug) {
        win.complete(true);
        assertThat(first.get()).isTrue();
      }
    }
  }

  /** The winner returns only once a loser is ready to take its slot. */
  private List<Callable<Integer>> winnerAndLosers(Lane lane) {
    Callable<Integer> winner =
        () -> {
          awaitThat(() -> lane.stats().queued() + lane.stats().waiting() > 0);
          return 1;
        };
    return List.of(winner, this::untilInterrupted, this::untilInterrupted);
  }
}
