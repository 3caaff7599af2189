package io.lazyloop.net;

import io.lazyloop.Entrance;
import io.lazyloop.LaneRejectedException;
import java.util.ArrayDeque;

/**
 * Submits a server's requests to its lane. Watchers must not wait, so a connection that finds the
 * lane full is queued here, and a feeder thread posts it to the lane later. While any is queued,
 * the server neither accepts nor reads new requests: they stay in the kernel, and TCP pushes back.
 *
 * <pre>
 * open     the lane is full        stalled   starts the feeder
 * stalled  a request arrives       stalled   is queued, unread
 * stalled  the last one is posted  open      the feeder ends, the acceptor wakes
 * </pre>
 */
final class LaneFeeder {
  private final Entrance lane;

  // Both written under this object's monitor. A connection is in the queue at most once.
  private final ArrayDeque<ServedConnection> queue = new ArrayDeque<>();
  private volatile boolean stalled;

  LaneFeeder(Entrance lane) {
    this.lane = lane;
  }

  boolean isStalled() {
    return stalled;
  }

  synchronized void awaitOpen() throws InterruptedException {
    while (stalled) {
      wait();
    }
  }

  /** Never waits. In the end the connection is either run or dropped. */
  void offer(ServedConnection connection) {
    try {
      if (stalled || !lane.tryExecute(connection)) {
        enqueue(connection);
      }
    } catch (LaneRejectedException closed) {
      connection.dropped(closed);
    }
  }

  private synchronized void enqueue(ServedConnection connection) {
    queue.add(connection);
    if (!stalled) {
      stalled = true;
      Background.start("feeder", this::feed);
    }
  }

  private void feed() {
    do {
      ServedConnection next = takeFirst();
      try {
        lane.post(next);
      } catch (LaneRejectedException closed) {
        next.dropped(closed);
      } catch (InterruptedException stray) {
        enqueue(next); // Only an empty queue ends this thread.
      }
    } while (staysStalled());
  }

  private synchronized ServedConnection takeFirst() {
    return queue.remove();
  }

  private synchronized boolean staysStalled() {
    if (queue.isEmpty()) {
      stalled = false;
      notifyAll();
    }
    return stalled;
  }
}
