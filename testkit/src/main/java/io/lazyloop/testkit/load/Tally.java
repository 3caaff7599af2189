package io.lazyloop.testkit.load;

import java.time.Duration;
import org.HdrHistogram.Histogram;

/** What became of the requests of one run. Only the generator's thread writes it. */
public final class Tally {
  /** A reply later than this does not count as goodput. */
  public static final Duration DEADLINE = Duration.ofMillis(50);

  private final Histogram latencyNanos = new Histogram(3);
  private final Histogram slowLatencyNanos = new Histogram(3);
  private final long lengthNanos;
  private long elapsedNanos;
  private long served;
  private long refused;
  private long unsent;
  private long timelyInSecondHalf;

  Tally(Duration length) {
    lengthNanos = length.toNanos();
  }

  // All times count from the start of the run.

  void onServed(boolean slow, long dueNanos, long nowNanos) {
    served++;
    elapsedNanos = nowNanos;
    (slow ? slowLatencyNanos : latencyNanos).recordValue(nowNanos - dueNanos);
    if (dueNanos >= lengthNanos / 2 && nowNanos - dueNanos <= DEADLINE.toNanos()) {
      timelyInSecondHalf++;
    }
  }

  void onRefused() {
    refused++;
  }

  /** Leaving such a request out would flatter the server that kept every connection waiting. */
  void onUnsent(boolean slow, long dueNanos, long nowNanos) {
    unsent++;
    (slow ? slowLatencyNanos : latencyNanos).recordValue(nowNanos - dueNanos);
  }

  public long served() {
    return served;
  }

  public long refused() {
    return refused;
  }

  /** Requests that fell due and found no free connection before the run ended. */
  public long unsent() {
    return unsent;
  }

  public double servedPerSecond() {
    return served * 1e9 / Math.max(lengthNanos, elapsedNanos);
  }

  /** Timely replies a second. The first half of the run is left out: queues are still filling. */
  public double goodputPerSecond() {
    return timelyInSecondHalf * 2e9 / lengthNanos;
  }

  /**
   * Latency from the time a request fell due, without the slow ones. Unsent requests count with
   * their wait so far.
   */
  public double latencyMillis(double percentile) {
    return latencyNanos.getValueAtPercentile(percentile) / 1e6;
  }

  /** As {@link #latencyMillis}, for the slow requests of a mixed load. */
  public double slowLatencyMillis(double percentile) {
    return slowLatencyNanos.getValueAtPercentile(percentile) / 1e6;
  }
}
