package io.lazyloop.metrics;

import java.util.List;
import java.util.stream.IntStream;

/**
 * How long green threads were ready before they ran, their time in the poller included, since the
 * agent started. Each time that a thread is resumed counts once.
 *
 * @param buckets by rising bound, each twice the last; none without the agent
 * @param sumNanos the sum of all the delays
 */
public record DelayHistogram(List<Bucket> buckets, long sumNanos) {
  /**
   * The delays from the bound of the bucket before up to this one's.
   *
   * @param belowNanos its bound; that of the last is {@link Long#MAX_VALUE}
   * @param count how many there were
   */
  public record Bucket(long belowNanos, long count) {}

  /** {@return the number of delays} */
  public long count() {
    return buckets.stream().mapToLong(Bucket::count).sum();
  }

  /**
   * {@return the delays between two readings}
   *
   * @param earlier an earlier reading in the same JVM
   */
  public DelayHistogram since(DelayHistogram earlier) {
    var growth =
        IntStream.range(0, buckets.size())
            .mapToObj(
                at ->
                    new Bucket(
                        buckets.get(at).belowNanos,
                        buckets.get(at).count - earlier.buckets.get(at).count));
    return new DelayHistogram(growth.toList(), sumNanos - earlier.sumNanos);
  }

  /**
   * {@return the least bound below which a share of the delays lie, or 0 if there are none}
   *
   * @param share from 0 to 1, such as 0.99
   */
  public long quantileNanos(double share) {
    if (!(share >= 0 && share <= 1)) {
      throw new IllegalArgumentException("a share is from 0 to 1, not " + share);
    }
    double left = share * count();
    for (Bucket bucket : buckets) {
      left -= (double) bucket.count;
      if (bucket.count > 0 && left <= 0) {
        return bucket.belowNanos;
      }
    }
    return 0;
  }
}
