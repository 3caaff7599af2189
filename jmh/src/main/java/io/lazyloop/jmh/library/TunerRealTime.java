package io.lazyloop.jmh.library;

import static io.lazyloop.testkit.SimulatedBackend.around;

import io.lazyloop.Lane;
import io.lazyloop.LaneStats;
import io.lazyloop.Tuner;
import io.lazyloop.testkit.SimulatedBackend;
import java.io.IOException;
import java.time.Duration;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.concurrent.Semaphore;

/**
 * Repeats two of {@link TunerComparison}'s backends with real lanes and a real clock, side by side,
 * to check the simulation.
 */
public final class TunerRealTime {
  private TunerRealTime() {}

  public static void main(String[] args) throws InterruptedException {
    Semaphore queueing = new Semaphore(40, true);
    Semaphore refusing = new Semaphore(10);
    Lane slow = flood("queueing", () -> serve(queueing));
    Tuner tuner = Tuner.between(1, 200).start(slow);
    Lane failing = flood("refusing", () -> serveOrRefuse(refusing));
    var _ = Tuner.between(1, 200).start(failing);
    Thread.sleep(10_000);

    for (int taken = 0; taken < 35; taken++) {
      Thread.startVirtualThread(queueing::acquireUninterruptibly);
    }
    double down = 0;
    long completed = slow.stats().completed();
    long start = System.nanoTime();
    while (secondsSince(start) < 12) {
      Thread.sleep(10);
      down = slow.stats().limit() > 8 ? secondsSince(start) : down;
    }
    double narrow = (slow.stats().completed() - completed) / secondsSince(start) / 250;

    queueing.release(35);
    start = System.nanoTime();
    while (slow.stats().limit() <= 32 && secondsSince(start) < 30) {
      Thread.sleep(10);
    }
    tuner.decisions().forEach(System.out::println);
    LaneStats refused = failing.stats();
    System.out.printf(
        Locale.ROOT,
        "at most 8 from %.1f s on, at %.2f of capacity; above 32 after %.1f s; %.1f%% refused%n",
        down,
        narrow,
        secondsSince(start),
        100.0 * refused.failed() / (refused.failed() + refused.completed()));
  }

  private interface Call {
    void run() throws Exception;
  }

  private static Lane flood(String name, Call call) {
    Lane lane = Lane.builder(name).limit(20).build();
    for (int caller = 0; caller < 200; caller++) {
      Thread.startVirtualThread(
          () -> {
            while (true) {
              lane.submit(
                      () -> {
                        call.run();
                        return true;
                      })
                  .exceptionally(_ -> false)
                  .join();
            }
          });
    }
    return lane;
  }

  private static void serve(Semaphore width) throws InterruptedException {
    width.acquire();
    sleepAround(20);
    width.release();
  }

  private static void serveOrRefuse(Semaphore width) throws InterruptedException, IOException {
    if (!width.tryAcquire()) {
      sleepAround(1);
      throw new IOException("too many calls");
    }
    sleepAround(20);
    width.release();
  }

  private static void sleepAround(double millis) throws InterruptedException {
    double drawn = around(millis, 0.1).applyAsDouble(new SplittableRandom());
    Thread.sleep(Duration.ofNanos((long) (drawn * SimulatedBackend.MILLI)));
  }

  private static double secondsSince(long startNanos) {
    return (System.nanoTime() - startNanos) / 1e9;
  }
}
