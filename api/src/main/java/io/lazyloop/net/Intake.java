package io.lazyloop.net;

import io.lazyloop.Entrance;
import io.lazyloop.LaneRejectedException;
import java.util.ArrayDeque;

/**
 * A server's way into its lane. Watchers must not wait, so a connection that finds the lane full
 * joins a line, which a thread of its own feeds into the lane in order. While there is a line, the
 * server neither accepts nor reads new requests: they stay in the kernel, and TCP pushes back.
 *
 * <pre>
 * open     the lane is full        stalled   starts the feeder
 * stalled  a request arrives       stalled   joins the line, unread
 * stalled  the last one is posted  open      the feeder ends, the acceptor wakes
 * </pre>
 */
final class Intake {
  private final Entrance lane;

  // Both written under this object's monitor. A connection is in the line at most once.
  private final ArrayDeque<ServedConnection> line = new ArrayDeque<>();
  private volatile boolean stalled;

  Intake(Entrance lane) {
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
        join(connection);
      }
    } catch (LaneRejectedException closed) {
      connection.dropped(closed);
    }
  }

  private synchronized void join(ServedConnection connection) {
    line.add(connection);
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
        join(next); // Only the end of the line ends this thread.
      }
    } while (staysStalled());
  }

  private synchronized ServedConnection takeFirst() {
    return line.remove();
  }

  private synchronized boolean staysStalled() {
    if (line.isEmpty()) {
      stalled = false;
      notifyAll();
    }
    return stalled;
  }
}
