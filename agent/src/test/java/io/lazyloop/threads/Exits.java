package io.lazyloop.threads;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;

/** Returns from {@code main} with threads still at work. */
final class Exits {
  private Exits() {}

  public static void main(String[] arguments) throws InterruptedException {
    Runtime.getRuntime().addShutdownHook(new Thread(() -> sayLater("hook")));
    Thread daemon = new Thread(Exits::waitForEver);
    daemon.setDaemon(true);
    daemon.start();
    new Thread(Exits::waitForEver).setName("never started");

    // The first keeper retires, and the next threads need a new one.
    Thread early = new Thread(() -> sayLater("early"));
    early.start();
    early.join();
    early.setDaemon(true);
    Thread.sleep(50);

    if (arguments[0].equals("exit")) {
      new Thread(Exits::waitForEver).start();
      new Thread(
              () -> {
                sayLater("exiting");
                System.exit(3);
              })
          .start();
    } else {
      CountDownLatch started = new CountDownLatch(1);
      Thread.startVirtualThread(
          () -> {
            Thread relay = new Thread(() -> relay(3));
            relay.setDaemon(false);
            relay.start();
            started.countDown();
          });
      started.await();
    }
  }

  private static void relay(int left) {
    sayLater("relay " + left);
    if (left > 1) {
      new Thread(() -> relay(left - 1)).start();
      throw new Quiet();
    }
    ExecutorService pool = Executors.newSingleThreadExecutor();
    pool.execute(() -> sayLater("pool"));
    pool.shutdown();
  }

  private static void sayLater(String text) {
    try {
      Thread.sleep(40);
    } catch (InterruptedException unexpected) {
      throw new AssertionError(unexpected);
    }
    System.out.println(text);
  }

  private static void waitForEver() {
    while (true) {
      LockSupport.park();
    }
  }

  /** A thread that fails lets go of the JVM too. */
  private static final class Quiet extends RuntimeException {
    private static final long serialVersionUID = 1;

    Quiet() {
      Thread.currentThread().setUncaughtExceptionHandler((_, _) -> {});
    }
  }
}
