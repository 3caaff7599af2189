package io.lazyloop.net;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Checks the durations that users pass. Those too long for a {@code long} saturate. */
final class Durations {
  private Durations() {}

  static long positiveNanos(String name, Duration value) {
    if (!value.isPositive()) {
      throw new IllegalArgumentException(name + " must be positive: " + value);
    }
    return TimeUnit.NANOSECONDS.convert(value);
  }

  static long nonNegativeNanos(String name, Duration value) {
    if (value.isNegative()) {
      throw new IllegalArgumentException(name + " must not be negative: " + value);
    }
    return TimeUnit.NANOSECONDS.convert(value);
  }
}
