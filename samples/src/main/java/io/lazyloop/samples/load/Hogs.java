package io.lazyloop.samples.load;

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

  /** Written by the thread that calls {@link #setCount}. */
  private volatile boolean stopping;

  Hogs(ThreadFactory threads) {
    this.threads = threads;
  }

  void setCount(int count) throws InterruptedException {
    stopping = true;
    for (Thread hog : running) {
      hog.join();
    }
    running.clear();
    stopping = false;
    for (int i = 0; i < count; i++) {
      Thread hog = threads.newThread(this::compute);
      running.add(hog);
      hog.start();
    }
  }

  /** Exact while no hog runs. */
  long cpuNanos() {
    return cpuNanos.sum();
  }

  private void compute() {
    while (!stopping) {
      long cpuBefore = CpuClock.carrierNanos();
      long end = System.nanoTime() + BURST.toNanos();
      while (!stopping && System.nanoTime() - end < 0) {
        // Reading the clock is the work.
      }
      cpuNanos.add(CpuClock.carrierNanos() - cpuBefore);
      LockSupport.parkNanos(PAUSE.toNanos());
    }
  }
}
