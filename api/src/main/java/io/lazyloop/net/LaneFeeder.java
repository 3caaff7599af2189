package io.lazyloop.net;

import static java.util.Objects.requireNonNull;

import io.lazyloop.Entrance;
import io.lazyloop.Lane;
import io.lazyloop.Slot;
import io.lazyloop.internal.Threads;
import io.lazyloop.internal.lane.Gate;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * Submits a server's requests to its lane. Watchers must not wait, so a connection that finds the
 * lane full is queued here, and a feeder thread posts it to the lane later. While any is queued,
 * the server reads no new requests, and without a deadline accepts none: they stay in the kernel,
 * and TCP pushes back.
 *
 * <pre>
 * open     the lane is full        stalled   a feeder starts
 * stalled  a request arrives       stalled   is queued, unread
 * stalled  the last one is posted  open      the feeder ends, the acceptor wakes
 * </pre>
 */
final class LaneFeeder {
  private final Entrance lane;

  /**
   * Added to under this object's monitor; only the feeder removes. It is linked, because an
   * ArrayDeque that fails to grow loses its elements.
   */
  private final Queue<ServedConnection> queue = new ConcurrentLinkedQueue<>();

  /** Written under this object's monitor. */
  private volatile @Nullable Thread feeder;

  LaneFeeder(Entrance lane) {
    this.lane = lane;
  }

  /** Ends the feeder's wait for room, once every connection has ended. */
  synchronized void stop() {
    queue.clear();
    if (feeder != null) {
      feeder.interrupt();
    }
  }

  boolean isStalled() {
    return feeder != null;
  }

  /** A request's deadline can count its wait only if the connection is accepted as it arrives. */
  boolean holdsBackAccepts() {
    return isStalled() && !(lane instanceof Lane own && Gate.of(own).boundsTheWait());
  }

  synchronized void awaitOpen() throws InterruptedException {
    while (isStalled()) {
      wait();
    }
  }

  /** Never waits. In the end the connection is run, dropped or reset. */
  void offer(ServedConnection connection) {
    try {
      if (isStalled() || !lane.tryExecute(connection)) {
        enqueue(connection);
      }
    } catch (RuntimeException | Error failure) {
      connection.refused(failure);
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
    if (feeder == null) {
      feeder = Threads.start("feeder", this::feed);
    }
    queue.add(connection);
  }

  private void feed() {
    for (ServedConnection next; (next = takeOrOpen()) != null; ) {
      try {
        lane.post(next);
      } catch (InterruptedException stopping) {
        next.force();
      } catch (RuntimeException | Error failure) {
        next.refused(failure);
      }
    }
  }

  private synchronized @Nullable ServedConnection takeOrOpen() {
    if (queue.isEmpty()) {
      feeder = null;
      notifyAll();
    }
    return queue.poll();
  }
}
