package io.lazyloop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.SplittableRandom;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The lane and the pool drain after each test, so a producer that is left waiting fails it. */
class ResultTest {
  private final IOException broken = new IOException("broken");

  @AutoClose private final Lane lane = Lane.builder("results").build();
  @AutoClose private final OffloadPool pool = OffloadPool.io("results").build();

  private static void endless(Result.Sink<Integer> sink) throws InterruptedException {
    for (int i = 0; true; i++) {
      sink.emit(i);
    }
  }

  @Test
  void aValueIsExactlyOneRecord() throws Exception {
    assertThat(Result.from(pool.submit(() -> "one")).value()).isEqualTo("one");
    assertThatThrownBy(Result.of(List.of())::value).isInstanceOf(NoSuchElementException.class);
    assertThatThrownBy(Result.produce(lane, 1, ResultTest::endless)::value)
        .hasMessage("the result has more than one record");
    assertThatThrownBy(Result.from(CompletableFuture.failedFuture(broken).thenApply(x -> x))::value)
        .isInstanceOf(ExecutionException.class)
        .cause()
        .isSameAs(broken);
  }

  @Test
  void aResultIsReadOnce() throws Exception {
    Result<Integer> result = Result.of(List.of(1, 2, 3));
    assertThat(result.list()).containsExactly(1, 2, 3);
    assertThatThrownBy(result::list).hasMessage("a result can be read only once");
  }

  @Test
  void recordsArriveInOrderBeforeTheClosingOutcomeAndNeverFarAhead() throws Exception {
    for (long seed = 0; seed < 100; seed++) {
      SplittableRandom random = new SplittableRandom(seed);
      int count = random.nextInt(50);
      int ahead = random.nextInt(1, 5);
      boolean fails = random.nextBoolean();
      AtomicInteger emitted = new AtomicInteger();
      Result.Producer<Integer> producer =
          sink -> {
            for (int i = 0; i < count; i++) {
              sink.emit(i);
              emitted.incrementAndGet();
            }
            if (fails) {
              throw broken;
            }
          };
      Result<Integer> result =
          random.nextBoolean()
              ? Result.produce(lane, ahead, producer)
              : Result.produce(pool, ahead, producer);
      List<Integer> seen = new ArrayList<>();
      CompletableFuture<Void> closing =
          result.forEachAsync(
              record -> {
                seen.add(record);
                Thread.sleep(Duration.ofNanos(random.nextInt(10) == 0 ? 100_000 : 0));
                assertThat(emitted.get()).isLessThanOrEqualTo(seen.size() + ahead);
              });
      assertThat(closing.handle((_, failure) -> failure).get())
          .as("seed %d", seed)
          .isSameAs(fails ? broken : null);
      assertThat(seen).isEqualTo(IntStream.range(0, count).boxed().toList());
    }
  }

  @Test
  void aFailingCallbackStopsTheProducer() {
    Result<Integer> result = Result.produce(pool, 2, ResultTest::endless);
    assertThatThrownBy(
            () ->
                result.forEach(
                    _ -> {
                      throw broken;
                    }))
        .isSameAs(broken);
    pool.close();
    assertThat(pool.stats().succeeded()).isZero();
  }

  @Test
  void cancellingTheReaderInterruptsAProducerThatIsBlockedElsewhere() throws Exception {
    Semaphore seen = new Semaphore(0);
    Result<String> result =
        Result.produce(
            lane,
            1,
            sink -> {
              sink.emit("first");
              new Semaphore(0).acquire();
            });
    CompletableFuture<Void> closing = result.forEachAsync(_ -> seen.release());
    seen.acquire();
    closing.cancel(false);
    lane.close();
    assertThat(lane.stats().failed()).isEqualTo(1);
  }

  @Test
  void closingAgainDoesNotInterruptTheProducersCleanUp() throws Exception {
    Semaphore progress = new Semaphore(0);
    Semaphore closedAgain = new Semaphore(0);
    CompletableFuture<Boolean> interruptedAgain = new CompletableFuture<>();
    Result<String> result =
        Result.produce(
            lane,
            1,
            _ -> {
              try {
                progress.release();
                new Semaphore(0).acquire();
              } finally {
                progress.release();
                closedAgain.acquireUninterruptibly();
                interruptedAgain.complete(Thread.interrupted());
              }
            });
    for (int i = 0; i < 2; i++) {
      progress.acquire();
      result.close();
    }
    closedAgain.release();
    assertThat(interruptedAgain.get()).isFalse();
  }

  @Test
  void aClosedResultDoesNotPassForAShortOne() {
    Result<Integer> result = Result.produce(lane, 4, ResultTest::endless);
    result.close();
    assertThatThrownBy(result::list).isInstanceOf(CancellationException.class);
  }

  @Test
  void aProducerThatTheLaneDropsFailsItsResult() throws Exception {
    try (Lane narrow = Lane.builder("narrow").limit(1).deadline(Duration.ofMillis(200)).build();
        Slot _ = narrow.enter()) {
      assertThatThrownBy(Result.produce(narrow, 1, ResultTest::endless)::list)
          .hasCauseInstanceOf(LaneRejectedException.class);
    }
  }
}
