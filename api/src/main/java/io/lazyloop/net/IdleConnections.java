package io.lazyloop.net;

import io.lazyloop.internal.Alarm;
import java.io.IOException;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * A pool's unused connections. The newest is reused first, so that the surplus of a burst grows old
 * and is evicted.
 */
final class IdleConnections {
  private final long timeoutNanos;
  private final Alarm evictor = new Alarm(this::closeExpired);

  // All written under this object's monitor.
  private final ArrayDeque<Connection> oldestFirst = new ArrayDeque<>();

  private volatile boolean closed;

  IdleConnections(long timeoutNanos) {
    this.timeoutNanos = timeoutNanos;
  }

  synchronized void add(Connection connection) {
    if (closed) {
      connection.transport.close();
      return;
    }
    connection.transport.touch();
    oldestFirst.add(connection);
    evictor.ensureSet(timeoutNanos);
  }

  /** Takes a connection that still works, closing the broken ones that it meets. */
  @Nullable Connection take() {
    Connection connection;
    while ((connection = takeNewest()) != null && !isSilent(connection)) {
      connection.transport.close();
    }
    return connection;
  }

  synchronized int size() {
    return oldestFirst.size();
  }

  boolean isClosed() {
    return closed;
  }

  synchronized void close() {
    closed = true;
    oldestFirst.forEach(connection -> connection.transport.close());
    oldestFirst.clear();
    evictor.stop();
  }

  private synchronized @Nullable Connection takeNewest() {
    return oldestFirst.pollLast();
  }

  /** Between exchanges, input can only be the peer's close or an answer that nobody awaits. */
  private static boolean isSilent(Connection connection) {
    try {
      return connection.input.poll() == 0;
    } catch (IOException broken) {
      return false;
    }
  }

  /** Returns the time until the next expiry. */
  private synchronized long closeExpired() {
    while (!oldestFirst.isEmpty()) {
      long left = timeoutNanos - oldestFirst.getFirst().transport.quietNanos();
      if (left > 0) {
        return left;
      }
      oldestFirst.removeFirst().transport.close();
    }
    return Alarm.NEVER;
  }
}
