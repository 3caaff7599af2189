package io.lazyloop.jmh.parity;

import static io.lazyloop.jmh.parity.Stopwatch.median;
import static io.lazyloop.jmh.parity.Threads.onVirtual;
import static io.lazyloop.jmh.parity.Threads.repeat;
import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;

/** Sleeps and timeouts. */
final class TimerPrograms {
  static final List<Program> ALL =
      List.of(
          new Program(
              "timers.short-sleep",
              "One thread sleeps for 200 µs.",
              () -> median(() -> Thread.sleep(Duration.ofNanos(200_000)))),
          new Program(
              "timers.sleepers",
              "2,000 threads each sleep three times, for 1 to 5 ms.",
              () -> median(() -> onVirtual(2000, i -> repeat(3, () -> Thread.sleep(1 + i % 5))))),
          new Program(
              "timers.unused-timeouts",
              "50 threads each wait 20 times, with a timeout, for a task of 2 µs.",
              () -> median(() -> onVirtual(50, _ -> repeat(20, TimerPrograms::awaitTask)))),
          new Program(
              "timers.scheduled",
              "A scheduled executor of virtual threads runs 200 tasks that fall due over 2 ms.",
              TimerPrograms::scheduled),
          new Program(
              "timers.beside-computing",
              "A thread sleeps for 1 ms while another computes for 5 ms at a time: the p90.",
              TimerPrograms::besideComputing));

  private TimerPrograms() {}

  private static void awaitTask() throws Exception {
    CompletableFuture.runAsync(() -> Compute.micros(2), Threads.VIRTUAL).get(30, SECONDS);
  }

  private static double scheduled() throws InterruptedException {
    try (var timer = Executors.newScheduledThreadPool(4, Thread.ofVirtual().factory())) {
      return median(
          () -> {
            var done = new CountDownLatch(200);
            for (long i = 0; i < 200; i++) {
              var _ = timer.schedule(done::countDown, i * 10, MICROSECONDS);
            }
            done.await();
          });
    }
  }

  private static double besideComputing() throws InterruptedException {
    var watch = new Stopwatch();
    Threads.start(
        () -> {
          while (watch.isRunning()) {
            Compute.micros(5000);
            Thread.sleep(1);
          }
        });
    Threads.start(() -> watch.repeat(() -> Thread.sleep(1))).join();
    return watch.millis(90);
  }
}
