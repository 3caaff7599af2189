package io.lazyloop.servlet;

/**
 * A backend's means over some dozens of answers or more.
 *
 * @param throughput answers a nanosecond
 * @param typicalNanos the geometric mean of the latency, which climbs when most requests queue, and
 *     hardly when slow ones join quick ones
 */
record Window(
    int answers, double concurrency, double throughput, double latencyNanos, double typicalNanos) {
  /**
   * Whether its throughput is higher. Only a plain queue is allowed what chance does to a short
   * count: slow requests of random lengths differ from other queues by their rising throughput
   * alone.
   */
  boolean outruns(Window other) {
    double chance = isPlainQueue() ? 2.5 / Math.sqrt(Math.min(answers, other.answers)) : 0;
    return throughput > (1 + Math.max(0.1, chance)) * other.throughput;
  }

  /** Whether all requests took much the same time, as those do that wait in turn. */
  boolean isPlainQueue() {
    return typicalNanos >= 0.9 * latencyNanos;
  }

  /** Whether it has both quick requests and slow ones, and so shows no queue that all are in. */
  boolean isMixture() {
    return typicalNanos < 0.5 * latencyNanos;
  }

  /** Slots of requests that seldom end within a window, such as streams and long polls. */
  double held() {
    return Math.max(0, concurrency - throughput * latencyNanos);
  }
}
