package io.lazyloop.testkit.load;

import java.time.Duration;

/** A fixed amount of computing: a chain of xorshift steps, which no compiler can shorten. */
public final class Work {
  private static final int CALIBRATION_STEPS = 1_000_000;

  private Work() {}

  public static void perform(long steps) {
    long state = steps | 1;
    for (long i = 0; i < steps; i++) {
      state ^= state << 13;
      state ^= state >>> 7;
      state ^= state << 17;
    }
    if (state == 0) {
      throw new AssertionError("xorshift never reaches 0; this check keeps the loop alive");
    }
  }

  /** How many steps take the given time on this machine at its fastest. */
  public static long stepsIn(Duration time) {
    long bestNanos = Long.MAX_VALUE;
    for (int attempt = 0; attempt < 100; attempt++) {
      long start = System.nanoTime();
      perform(CALIBRATION_STEPS);
      bestNanos = Math.min(bestNanos, System.nanoTime() - start);
    }
    return CALIBRATION_STEPS * time.toNanos() / bestNanos;
  }
}
