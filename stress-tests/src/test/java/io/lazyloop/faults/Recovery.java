package io.lazyloop.faults;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/** Proves that timers and, under the agent, relief still work after a fault. */
final class Recovery {
  private Recovery() {}

  static void check() throws InterruptedException {
    boolean underAgent =
        ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
            .anyMatch(flag -> flag.startsWith("-javaagent"));
    int loops = Integer.getInteger("lazyloop.loops", Runtime.getRuntime().availableProcessors());
    int count = Math.min(loops, 8) + 2;
    CountDownLatch awake = new CountDownLatch(count);
    List<Thread> threads = new ArrayList<>();
    Runnable spinner =
        () -> {
          LockSupport.parkNanos(1_000_000);
          awake.countDown();
          // More of these than loops: the last get here only if the first are relieved.
          while (underAgent && awake.getCount() > 0) {
            Thread.onSpinWait();
          }
        };
    // Each has a parent of its own, because siblings that compute would wait for a core.
    for (int i = 0; i < count; i++) {
      Thread parent = new Thread(() -> threads.add(Thread.startVirtualThread(spinner)));
      parent.start();
      parent.join();
    }
    if (!awake.await(30, SECONDS)) {
      Verdict.hung("the scheduler has not recovered", threads);
    }
  }
}
