package io.lazyloop.behaviour;

import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

/** Timed waits end no sooner than asked, and always end. */
@Behaviour
class TimerIT {
  @Test
  @AlsoInCrowd
  void noSleepEndsEarly() throws Exception {
    Task.inParallel(
        100,
        number -> {
          Duration wanted = Duration.ofNanos(1 + number * 197_000L);
          long start = System.nanoTime();
          Thread.sleep(wanted);
          assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThanOrEqualTo(wanted);
        });
  }

  @Test
  @SuppressWarnings("WaitNotInLoop") // An early return must show.
  void theLongestTimeoutsNeitherFireNorHoldUpShortOnes() throws Exception {
    Object monitor = new Object();
    List<Task<Void>> endless =
        List.of(
            Task.go(() -> Thread.sleep(Long.MAX_VALUE)),
            Task.go(() -> Thread.sleep(Duration.ofSeconds(Long.MAX_VALUE))),
            Task.go(() -> new Semaphore(0).tryAcquire(Long.MAX_VALUE, NANOSECONDS)),
            Task.go(() -> new Semaphore(0).tryAcquire(Long.MAX_VALUE / 2 + 1, NANOSECONDS)),
            Task.go(
                () -> {
                  synchronized (monitor) {
                    monitor.wait(Long.MAX_VALUE);
                  }
                }));
    for (Task<Void> task : endless) {
      task.blocked();
    }
    Task.inParallel(4 * Run.LOOPS, _ -> Thread.sleep(5));
    for (Task<Void> task : endless) {
      task.blocked().thread().interrupt();
      assertThat(task.failure()).isInstanceOf(InterruptedException.class);
    }
  }

  @Test
  void zeroAndNegativeTimeoutsReturnAtOnce() throws Exception {
    Thread.sleep(0);
    Thread.sleep(Duration.ofSeconds(-1));
    LockSupport.parkNanos(Long.MIN_VALUE);
    LockSupport.parkUntil(0);
    assertThat(new Semaphore(0).tryAcquire(1, NANOSECONDS)).isFalse();
  }

  @Test
  @AlsoInCrowd
  void aTimeoutThatRacesWithAReleaseLosesNoPermit() throws Exception {
    Semaphore there = new Semaphore(0);
    Semaphore back = new Semaphore(0);
    int rounds = 100;
    Task<Void> taker =
        Task.go(
            () -> {
              for (int taken = 0; taken < rounds; ) {
                if (there.tryAcquire(1 + taken, MICROSECONDS)) {
                  taken++;
                  back.release();
                }
              }
            });
    for (int round = 0; round < rounds; round++) {
      LockSupport.parkNanos(round * 1000L);
      there.release();
      back.acquire();
    }
    taker.get();
    assertThat(there.availablePermits()).isZero();
  }

  @Test
  void aCancelledTimerDoesNotKeepItsThread() throws Exception {
    Task<Void> sleeper = Task.go(() -> Thread.sleep(Duration.ofMinutes(30))).blocked();
    List<WeakReference<Thread>> finished = endTimedWaitsEarly(200);
    Task.await(
        "the finished threads are collected",
        () -> {
          System.gc();
          // A carrier or a queue may still point at the last few that it ran.
          return finished.stream().filter(thread -> !thread.refersTo(null)).count()
              <= 2L * Run.LOOPS;
        });
    sleeper.thread().interrupt();
  }

  @Test
  void aScheduledExecutorRunsOnVirtualThreads() throws Exception {
    try (ScheduledExecutorService executor =
        Executors.newScheduledThreadPool(1, Thread.ofVirtual().factory())) {
      Future<?> distant = executor.schedule(() -> {}, 1, HOURS);
      assertThat(executor.schedule(() -> Thread.currentThread().isVirtual(), 5, MILLISECONDS).get())
          .isTrue();
      assertThat(distant.cancel(false)).isTrue();
    }
  }

  private static List<WeakReference<Thread>> endTimedWaitsEarly(int count) throws Exception {
    CountDownLatch release = new CountDownLatch(1);
    List<Task<Void>> waiters = Task.many(count, _ -> assertThat(release.await(1, HOURS)).isTrue());
    for (Task<Void> waiter : waiters) {
      waiter.blocked();
    }
    release.countDown();
    Task.joinAll(waiters);
    return waiters.stream().map(waiter -> new WeakReference<>(waiter.thread())).toList();
  }
}
