package io.lazyloop.internal.machine;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;

/**
 * Holds the first carriers back until the scheduler has all its threads. If a limit on processes
 * refuses one, the others end, or they would leave no threads for a JVM that goes on as stock.
 */
final class StartGate {
  private final CountDownLatch decided = new CountDownLatch(1);

  // The thread that starts the scheduler writes these, before it counts down.
  private final List<Thread> held = new ArrayList<>();
  private boolean abandoned;

  /** Starts a thread. If that fails before {@link #open}, those that were held have ended. */
  void start(Thread thread) {
    if (decided.getCount() == 0) {
      thread.start();
      return;
    }
    try {
      held.add(thread);
      thread.start();
    } catch (OutOfMemoryError noThread) {
      abandon();
      throw noThread;
    }
  }

  void open() {
    held.clear();
    decided.countDown();
  }

  private void abandon() {
    abandoned = true;
    decided.countDown();
    try {
      for (Thread thread : held) {
        thread.join();
      }
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /** Waits for the decision, and returns whether the calling carrier may run. */
  boolean pass() {
    while (decided.getCount() != 0) {
      try {
        decided.await();
      } catch (InterruptedException ignored) {
        // Nothing outside the scheduler may end a carrier.
      }
    }
    return !abandoned;
  }
}
