package io.lazyloop.net;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A pool's unused connections. The newest is reused first, so that the surplus of a burst grows old
 * and is evicted. The evicting thread exists only while there is something to evict.
 */
final class IdleConnections {
  private final long timeoutNanos;
  private final Background threads;

  // All written under this object's monitor.
  private final ArrayDeque<Connection> oldestFirst = new ArrayDeque<>();
  private @Nullable Thread evictor;
  private volatile boolean closed;

  IdleConnections(long timeoutNanos, Background threads) {
    this.threads = threads;
    this.timeoutNanos = timeoutNanos;
  }

  synchronized void add(Connection connection) {
    if (closed || !hasEvictor()) {
      connection.transport.close();
      return;
    }
    connection.transport.touch();
    oldestFirst.add(connection);
  }

  /** Starts the evictor if need be. Without one the connection is not kept; its exchange stands. */
  private boolean hasEvictor() {
    try {
      if (evictor == null) {
        evictor = threads.start("pool-evictor", this::evict);
      }
      return true;
    } catch (RuntimeException | Error failure) {
      Log.debug("A pool's evictor did not start", failure);
      return false;
    }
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
    LockSupport.unpark(evictor);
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

  private void evict() {
    for (long nanos; (nanos = closeExpired()) > 0; ) {
      LockSupport.parkNanos(this, nanos);
    }
  }

  /** Returns the time until the next expiry, or 0 if the evictor is to end. */
  private synchronized long closeExpired() {
    while (!oldestFirst.isEmpty()) {
      long left = timeoutNanos - oldestFirst.getFirst().transport.quietNanos();
      if (left > 0) {
        return left;
      }
      oldestFirst.removeFirst().transport.close();
    }
    evictor = null;
    return 0;
  }
}
