package io.lazyloop.net;

import static java.util.Objects.requireNonNull;

import io.lazyloop.Entrance;
import io.lazyloop.LaneRejectedException;
import io.lazyloop.LaneRejectedException.Reason;
import io.lazyloop.Slot;
import io.lazyloop.internal.Threads;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * Submits a server's requests to its lane. Watchers must not wait, so a connection that finds the
 * lane full is queued here, and the feeder thread posts it to the lane later. While any is queued,
 * the server neither accepts nor reads new requests: they stay in the kernel, and TCP pushes back.
 * The thread starts with the server, because under overload it might fail to.
 *
 * <pre>
 * open     the lane is full        stalled   the feeder wakes
 * stalled  a request arrives       stalled   is queued, unread
 * stalled  the last one is posted  open      the feeder waits, the acceptor wakes
 * </pre>
 */
final class LaneFeeder {
  private final Entrance lane;
  private final Thread thread;

  /**
   * Added to under this object's monitor; only the thread removes. It is linked, because an
   * ArrayDeque that fails to grow loses its elements.
   */
  private final Queue<ServedConnection> queue = new ConcurrentLinkedQueue<>();

  // Both written under this object's monitor.
  private volatile boolean stalled;
  private volatile boolean stopped;

  LaneFeeder(Entrance lane) {
    this.lane = lane;
    thread = Threads.virtual("lazyloop-feeder", this::feed);
  }

  void start() {
    thread.start();
  }

  /** Ends the thread, once every connection has ended. */
  synchronized void stop() {
    stopped = true;
    thread.interrupt();
  }

  boolean isStalled() {
    return stalled;
  }

  synchronized void awaitOpen() throws InterruptedException {
    while (stalled) {
      wait();
    }
  }

  /** Never waits. In the end the connection is run, dropped or reset. */
  void offer(ServedConnection connection) {
    try {
      if (stalled || !lane.tryExecute(connection)) {
        enqueue(connection);
      }
    } catch (RuntimeException | Error failure) {
      giveUp(connection, failure);
    }
  }

  /** Makes the task that the caller runs count as one of the lane's failures. */
  void countFailure() {
    try (Slot own = lane.tryEnter()) {
      requireNonNull(own, "the caller holds a slot").fail();
    } catch (RuntimeException | Error failure) {
      Log.debug("A handler's failure went uncounted", failure);
    }
  }

  private synchronized void enqueue(ServedConnection connection) {
    queue.add(connection);
    if (!stalled) {
      stalled = true;
      notifyAll();
    }
  }

  private void feed() {
    while (!stopped) {
      ServedConnection next = null;
      try {
        next = awaitFirst();
        lane.post(next);
        queue.remove();
      } catch (InterruptedException stopping) {
        // Only stop interrupts. After a stray one, the connection is still first in the queue.
      } catch (RuntimeException | Error failure) {
        if (next != null) {
          queue.remove();
          giveUp(next, failure);
        }
      }
    }
  }

  private synchronized ServedConnection awaitFirst() throws InterruptedException {
    while (queue.isEmpty()) {
      stalled = false;
      notifyAll();
      wait();
    }
    return queue.element();
  }

  private static void giveUp(ServedConnection connection, Throwable failure) {
    try {
      if (failure instanceof LaneRejectedException closed && closed.reason() == Reason.CLOSED) {
        connection.dropped(closed);
      } else {
        connection.force();
        Log.warn("A request could not be submitted to its lane", failure);
      }
    } catch (RuntimeException | Error another) {
      Log.warn("A connection could not be closed", another);
    }
  }
}
