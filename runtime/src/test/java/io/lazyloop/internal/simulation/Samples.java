package io.lazyloop.internal.simulation;

import java.util.Arrays;

/** Times in nanoseconds. */
final class Samples {
  private long[] values = new long[1024];
  private int count;

  void add(long nanos) {
    if (count == values.length) {
      values = Arrays.copyOf(values, 2 * count);
    }
    values[count++] = nanos;
  }

  int count() {
    return count;
  }

  void clear() {
    count = 0;
  }

  /** In microseconds. */
  long percentile(double percent) {
    if (count == 0) {
      throw new AssertionError("nothing finished");
    }
    Arrays.sort(values, 0, count);
    return values[(int) Math.min(count - 1, count * percent / 100)] / 1000;
  }
}
