package io.lazyloop.testkit.load;

import java.time.Duration;

/**
 * What a {@link LoadGenerator} sends. A connection carries one request at a time.
 *
 * @param connections how many requests can be in flight
 * @param bytes the size of a request, and of its reply
 * @param perSecond the rate of an open loop, or 0 to send each request on the previous reply
 * @param random whether an open loop's requests fall due at random, rather than evenly
 * @param reconnect whether each request gets a new connection
 * @param slowPerSecond how many of an open loop's requests are marked {@link #SLOW}, on average
 */
public record Load(
    int connections,
    int bytes,
    int perSecond,
    boolean random,
    boolean reconnect,
    int slowPerSecond) {
  /** The first byte of a reply by which a server turns a request away. Requests begin with 0. */
  public static final byte REFUSED = 1;

  /** The second byte of a request that asks for {@link #SLOW_WORK}. In any other it is 0. */
  public static final byte SLOW = 1;

  /** What most requests of a mixed load compute. */
  public static final Duration QUICK_WORK = Duration.ofNanos(50_000);

  /** What the slow requests of a mixed load compute, as a report or an image resize would. */
  public static final Duration SLOW_WORK = Duration.ofMillis(50);

  public Load {
    if (connections < 1 || bytes < 16 || perSecond < 0) {
      throw new IllegalArgumentException(
          "a load needs a connection, 16 bytes a request and a rate of 0 or more, not %d, %d and %d"
              .formatted(connections, bytes, perSecond));
    } else if (slowPerSecond < 0 || slowPerSecond > perSecond) {
      throw new IllegalArgumentException(
          "%d of %d requests cannot be slow".formatted(slowPerSecond, perSecond));
    }
  }

  /** A closed loop: it finds the cost of a busy server, and says nothing of latency. */
  public static Load flatOut(int connections, int bytes) {
    return new Load(connections, bytes, 0, false, false, 0);
  }

  /** An open loop of 64-byte requests: they fall due on time, however slow the server is. */
  public static Load paced(int connections, int perSecond) {
    return new Load(connections, 64, perSecond, false, false, 0);
  }

  /** As {@link #paced}, with the exponential gaps of independent clients. */
  public static Load poisson(int connections, int perSecond) {
    return new Load(connections, 64, perSecond, true, false, 0);
  }

  /** As {@link #paced}, with a new connection for each request. */
  public static Load reconnecting(int connections, int perSecond) {
    return new Load(connections, 64, perSecond, false, true, 0);
  }

  /**
   * Quick requests and a few slow ones, all at random. The slow ones need half of the server's
   * CPUs, so that no queue grows for lack of capacity.
   */
  public static Load mixed(int perSecond, int serverCpus) {
    int slowPerCpu = (int) Duration.ofMillis(500).dividedBy(SLOW_WORK);
    return new Load(
        128, 64, perSecond, true, false, Math.min(slowPerCpu * serverCpus, perSecond / 2));
  }

  public boolean isMixed() {
    return slowPerSecond > 0;
  }

  public boolean isPaced() {
    return perSecond > 0;
  }
}
