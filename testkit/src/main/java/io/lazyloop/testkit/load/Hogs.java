package io.lazyloop.testkit.load;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;

/** Threads that compute for 100 ms at a time, as a report or an image resize would. */
final class Hogs {
  private static final Duration BURST = Duration.ofMillis(100);
  private static final Duration PAUSE = Duration.ofMillis(1);

  private final ThreadFactory threads;
  private final List<Thread> running = new ArrayList<>();

  /** Each hog adds to it after a burst. */
  private final LongAdder cpuNanos = new LongAdder();

  /** Written by the thread that calls {@link #replace}. */
  private volatile boolean stopping;

  Hogs(ThreadFactory threads) {
    this.threads = threads;
  }

  /** Ends the running hogs, and starts new ones. */
  void replace(int count, Duration lifetime) throws InterruptedException {
    stopping = true;
    for (Thread hog : running) {
      hog.join();
    }
    running.clear();
    stopping = false;
    long endNanos = System.nanoTime() + lifetime.toNanos();
    for (int i = 0; i < count; i++) {
      Thread hog = threads.newThread(() -> computeUntil(endNanos));
      running.add(hog);
      hog.start();
    }
  }

  /** Exact while no hog runs. */
  long cpuNanos() {
    return cpuNanos.sum();
  }

  private void computeUntil(long endNanos) {
    while (!stopping && System.nanoTime() - endNanos < 0) {
      long cpuBefore = CpuClock.carrierNanos();
      long burstEnd = System.nanoTime() + BURST.toNanos();
      while (!stopping && System.nanoTime() - burstEnd < 0) {
        // Reading the clock is the work.
      }
      cpuNanos.add(CpuClock.carrierNanos() - cpuBefore);
      LockSupport.parkNanos(PAUSE.toNanos());
    }
  }
}
