package io.lazyloop.internal.loop;

/**
 * A histogram of how long threads were ready before they ran. Bucket 0 counts waits under 1,024 ns,
 * each further one those under twice as long, and the last all the rest. Each carrier writes its
 * own, and a reader may see it a moment late.
 */
public final class Delays {
  public static final int BUCKETS = 25;
  private static final int UNIT_BITS = 10;

  public final long[] counts = new long[BUCKETS];
  public long sumNanos;

  void record(long nanos) {
    counts[Math.min(Long.SIZE - Long.numberOfLeadingZeros(nanos >> UNIT_BITS), BUCKETS - 1)]++;
    sumNanos += nanos;
  }

  public void add(Delays other) {
    for (int bucket = 0; bucket < BUCKETS; bucket++) {
      counts[bucket] += other.counts[bucket];
    }
    sumNanos += other.sumNanos;
  }
}
