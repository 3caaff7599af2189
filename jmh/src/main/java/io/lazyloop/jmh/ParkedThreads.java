package io.lazyloop.jmh;

import io.lazyloop.samples.load.CpuClock;
import io.lazyloop.samples.load.ServerControl;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * For each count on standard input, parks that many virtual threads, wakes them, and prints the
 * nanoseconds of CPU and the live bytes that each took. With the argument {@code timed}, each
 * thread also holds a timer.
 */
public final class ParkedThreads {
  private final boolean timed;
  private final Thread[] threads;
  private final CountDownLatch started;
  private final CountDownLatch finished;

  /** Written once, by the main thread. */
  private volatile boolean released;

  private ParkedThreads(int count, boolean timed) {
    this.timed = timed;
    threads = new Thread[count];
    started = new CountDownLatch(count);
    finished = new CountDownLatch(count);
  }

  public static void main(String[] args) throws InterruptedException {
    for (String line = IO.readln(); line != null; line = IO.readln()) {
      IO.println(new ParkedThreads(Integer.parseInt(line), args[0].equals("timed")).measure());
    }
  }

  private String measure() throws InterruptedException {
    long bytesBefore = ServerControl.liveBytes();
    long cpuNanos = -CpuClock.processNanos();
    Runnable body = this::parkUntilReleased;
    for (int i = 0; i < threads.length; i++) {
      threads[i] = Thread.startVirtualThread(body);
    }
    started.await();
    cpuNanos += CpuClock.processNanos();

    long bytes = ServerControl.liveBytes() - bytesBefore;

    cpuNanos -= CpuClock.processNanos();
    released = true;
    for (Thread thread : threads) {
      LockSupport.unpark(thread);
    }
    finished.await();
    cpuNanos += CpuClock.processNanos();
    return (double) cpuNanos / threads.length + " " + (double) bytes / threads.length;
  }

  private void parkUntilReleased() {
    started.countDown();
    while (!released) {
      if (timed) {
        LockSupport.parkNanos(TimeUnit.HOURS.toNanos(1));
      } else {
        LockSupport.park();
      }
    }
    finished.countDown();
  }
}
