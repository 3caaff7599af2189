package io.lazyloop.internal.loop;

import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;

/**
 * Lines two actors up, so that a short run meets a window of a few nanoseconds, and bounds their
 * waits, so that a lost wake-up is an outcome and not a hang.
 */
public final class Race {
  private static final int SPINS_BEFORE_GIVING_UP = 4096;

  /** Shortened by the first wait that runs out: the test has failed, and need not take hours. */
  private static volatile long patienceNanos = TimeUnit.SECONDS.toNanos(15);

  private final AtomicInteger arrived = new AtomicInteger();

  /** Both actors call this first. It waits only briefly, as the other may have no CPU. */
  public void start() {
    arrived.incrementAndGet();
    for (int spins = 0; spins < SPINS_BEFORE_GIVING_UP && arrived.get() < 2; spins++) {
      Thread.onSpinWait();
    }
    jitter();
  }

  /** Spends from no time to about a microsecond, with short times as likely as long ones. */
  public static void jitter() {
    ThreadLocalRandom random = ThreadLocalRandom.current();
    for (int spins = random.nextInt(1 << random.nextInt(6)); spins > 0; spins--) {
      Thread.onSpinWait();
    }
  }

  public static long patienceNanos() {
    return patienceNanos;
  }

  /** Whether a wait that began then has run out. */
  public static boolean ranOut(long startNanos) {
    if (System.nanoTime() - startNanos < patienceNanos) {
      return false;
    }
    patienceNanos = TimeUnit.MICROSECONDS.toNanos(100);
    return true;
  }

  /** Spins until another thread makes it true. Returns false if none does. */
  public static boolean await(BooleanSupplier condition) {
    for (long start = System.nanoTime(); !condition.getAsBoolean(); Thread.onSpinWait()) {
      if (ranOut(start)) {
        return false;
      }
    }
    return true;
  }
}
