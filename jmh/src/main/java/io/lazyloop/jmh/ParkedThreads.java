package io.lazyloop.jmh;

import io.lazyloop.testkit.load.CpuClock;
import io.lazyloop.testkit.load.ServerControl;
import java.util.Arrays;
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
    boolean timed = args[0].equals("timed");
    // Once only, so that queues which an earlier count has grown still count.
    new ParkedThreads(1_000, timed).measure(0);
    long idleBytes = ServerControl.liveBytes();
    for (String line = IO.readln(); line != null; line = IO.readln()) {
      IO.println(new ParkedThreads(Integer.parseInt(line), timed).measure(idleBytes));
    }
  }

  private String measure(long idleBytes) throws InterruptedException {
    System.gc();
    long cpuNanos = -CpuClock.processNanos();
    Runnable body = this::parkUntilReleased;
    for (int i = 0; i < threads.length; i++) {
      threads[i] = Thread.startVirtualThread(body);
    }
    started.await();
    cpuNanos += CpuClock.processNanos();

    long bytes = ServerControl.liveBytes() - idleBytes;

    cpuNanos -= CpuClock.processNanos();
    released = true;
    for (Thread thread : threads) {
      LockSupport.unpark(thread);
    }
    finished.await();
    cpuNanos += CpuClock.processNanos();
    // A carrier may remember its last task, and through it this array.
    Arrays.fill(threads, null);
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
