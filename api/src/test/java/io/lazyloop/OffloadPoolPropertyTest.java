package io.lazyloop;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random posts, cancellations and resizes on tiny pools. */
class OffloadPoolPropertyTest {
  private static final int POSTERS = 6;
  private static final int POSTS = 60;

  private enum Expect {
    ONCE,
    NEVER,
    AT_MOST_ONCE
  }

  private final AtomicIntegerArray runs = new AtomicIntegerArray(POSTERS * POSTS);
  private final Expect[] expected = new Expect[POSTERS * POSTS];
  private final AtomicInteger running = new AtomicInteger();
  private final AtomicInteger peak = new AtomicInteger();
  private int workers;
  private int queue;

  static LongStream seeds() {
    return LongStream.range(0, 30);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void noJobIsLostOrRunTwiceAndNoLimitIsPassed(long seed) throws Exception {
    SplittableRandom random = new SplittableRandom(seed);
    workers = random.nextInt(1, 4);
    queue = random.nextInt(3);

    OffloadPool pool =
        OffloadPool.io("property")
            .workers(workers)
            .queuePerWorker(queue)
            .keepAlive(Duration.ofNanos(random.nextInt(2) * 100_000L))
            .build();
    List<Future<?>> posters = new ArrayList<>();
    try (pool;
        ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
      for (int poster = 0; poster < POSTERS; poster++) {
        SplittableRandom own = random.split();
        int first = poster * POSTS;
        posters.add(threads.submit(() -> postAll(pool, own, first)));
      }
    }
    for (Future<?> poster : posters) {
      poster.get();
    }
    for (int id = 0; id < expected.length; id++) {
      assertThat(runs.get(id))
          .as("runs of job %d, expected %s", id, expected[id])
          .isBetween(expected[id] == Expect.ONCE ? 1 : 0, expected[id] == Expect.NEVER ? 0 : 1);
    }
    assertThat(peak.get()).isBetween(1, workers);
    assertThat(pool.stats().queued() + pool.stats().waiting()).isZero();
  }

  private Void postAll(OffloadPool pool, SplittableRandom random, int first) throws Exception {
    List<CompletableFuture<?>> pending = new ArrayList<>();
    for (int id = first; id < first + POSTS; id++) {
      try {
        expected[id] = post(pool, random, id, pending);
      } catch (RejectedExecutionException refused) {
        expected[id] = Expect.NEVER;
      } catch (TimeoutException late) {
        expected[id] = Expect.AT_MOST_ONCE;
      }
      assertThat(pool.stats().queued()).isLessThanOrEqualTo(workers * queue);
      if (random.nextInt(10) == 0) {
        pool.resize(random.nextInt(workers) + 1, random.nextInt(queue + 1));
      }
    }
    pending.forEach(CompletableFuture::join);
    return null;
  }

  private Expect post(
      OffloadPool pool, SplittableRandom random, int id, List<CompletableFuture<?>> pending)
      throws InterruptedException, TimeoutException {
    int nanos = random.nextInt(3) * 20_000;
    OffloadPool.Job<Integer, RuntimeException> job =
        () -> {
          peak.accumulateAndGet(running.incrementAndGet(), Math::max);
          runs.incrementAndGet(id);
          LockSupport.parkNanos(nanos);
          running.decrementAndGet();
          return id;
        };
    switch (random.nextInt(6)) {
      case 0 -> assertThat(pool.call(job)).isEqualTo(id);
      case 1 -> assertThat(pool.callUninterruptibly(job)).isEqualTo(id);
      case 2 -> assertThat(pool.call(job, Duration.ofNanos(50_000))).isEqualTo(id);
      case 3 -> {
        return pool.tryCallUninterruptibly(job, () -> -1) == id ? Expect.ONCE : Expect.NEVER;
      }
      case 4 -> {
        pool.submit(job).cancel(random.nextBoolean());
        return Expect.AT_MOST_ONCE;
      }
      default -> {
        pending.add(
            pool.submit(job)
                .handle(
                    (value, failure) -> {
                      assertThat(runs.get(id)).isEqualTo(failure == null ? 1 : 0);
                      return value;
                    }));
        return Expect.AT_MOST_ONCE;
      }
    }
    return Expect.ONCE;
  }
}
