package io.lazyloop.testkit.load;

/**
 * What a {@link LoadGenerator} sends. A connection carries one request at a time.
 *
 * @param connections how many requests can be in flight
 * @param bytes the size of a request, and of its reply
 * @param perSecond the rate of an open loop, or 0 to send each request on the previous reply
 * @param random whether an open loop's requests fall due at random, rather than evenly
 * @param reconnect whether each request gets a new connection
 */
public record Load(int connections, int bytes, int perSecond, boolean random, boolean reconnect) {
  /** The first byte of a reply by which a server turns a request away. Requests begin with 0. */
  public static final byte REFUSED = 1;

  public Load {
    if (connections < 1 || bytes < 16 || perSecond < 0) {
      throw new IllegalArgumentException(
          "a load needs a connection, 16 bytes a request and a rate of 0 or more, not %d, %d and %d"
              .formatted(connections, bytes, perSecond));
    }
  }

  /** A closed loop: it finds the cost of a busy server, and says nothing of latency. */
  public static Load flatOut(int connections, int bytes) {
    return new Load(connections, bytes, 0, false, false);
  }

  /** An open loop of 64-byte requests: they fall due on time, however slow the server is. */
  public static Load paced(int connections, int perSecond) {
    return new Load(connections, 64, perSecond, false, false);
  }

  /** As {@link #paced}, with the exponential gaps of independent clients. */
  public static Load poisson(int connections, int perSecond) {
    return new Load(connections, 64, perSecond, true, false);
  }

  public boolean isPaced() {
    return perSecond > 0;
  }
}
