package io.lazyloop.frameworks.services;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.Phaser;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

/** Lets Jetty's pool grow and shrink, and prints how many ended threads it still lists. */
public final class JettyPoolProgram {
  private static final int THREADS = 20;
  private static final int IDLE_MILLIS = 10;

  private JettyPoolProgram() {}

  public static void main(String[] args) throws Exception {
    Set<Thread> made = ConcurrentHashMap.newKeySet();
    QueuedThreadPool pool =
        new QueuedThreadPool(2 * THREADS, 0, IDLE_MILLIS) {
          @Override
          public Thread newThread(Runnable runner) {
            Thread thread = super.newThread(runner);
            made.add(thread);
            return thread;
          }
        };
    pool.setReservedThreads(0);
    pool.setVirtualThreadsExecutor(Executors.newVirtualThreadPerTaskExecutor());
    pool.start();
    Phaser together = new Phaser(THREADS + 1);
    for (int task = 0; task < THREADS; task++) {
      pool.execute(together::arriveAndAwaitAdvance);
    }
    together.arriveAndAwaitAdvance();
    for (Thread thread : made) {
      thread.join();
    }
    long listed = pool.dump().lines().filter(line -> line.contains("TERMINATED")).count();
    System.out.println("Ended threads in the pool: " + listed);
    pool.stop();
  }
}
