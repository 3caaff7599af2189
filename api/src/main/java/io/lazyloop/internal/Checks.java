package io.lazyloop.internal;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * Checks what users pass to the library. Each method returns the value, or throws an {@link
 * IllegalArgumentException} that names it. Durations too long for a {@code long} saturate.
 */
public final class Checks {
  private Checks() {}

  public static int atLeast(int least, int value, String what) {
    if (value < least) {
      throw new IllegalArgumentException(what + " must be at least " + least + ": " + value);
    }
    return value;
  }

  public static int between(int least, int most, int value, String what) {
    if (value < least || value > most) {
      throw new IllegalArgumentException(
          what + " must be from " + least + " to " + most + ": " + value);
    }
    return value;
  }

  public static String notBlank(String value, String what) {
    if (requireNonNull(value, what).isBlank()) {
      throw new IllegalArgumentException(what + " must not be blank");
    }
    return value;
  }

  public static long positiveNanos(Duration value, String what) {
    if (!value.isPositive()) {
      throw new IllegalArgumentException(what + " must be positive: " + value);
    }
    return TimeUnit.NANOSECONDS.convert(value);
  }

  public static long nonNegativeNanos(Duration value, String what) {
    if (value.isNegative()) {
      throw new IllegalArgumentException(what + " must not be negative: " + value);
    }
    return TimeUnit.NANOSECONDS.convert(value);
  }

  /** Throws a pending interrupt. */
  public static void notInterrupted() throws InterruptedException {
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
  }
}
