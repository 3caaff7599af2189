package io.lazyloop.events;

import io.lazyloop.Lane;
import io.lazyloop.internal.lane.Gate;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * One event type's queue and handlers. An event enters the lane only when it is the first of its
 * session, so that none holds a slot while it waits for an earlier one. By then it is too late to
 * refuse it, so the bound is on the places and not on the lane. They are a semaphore, as are a
 * session's, because a lane for each session would be far larger than the session itself.
 *
 * @param waiters counts the handlers that are waiting for a future of {@code post}
 */
record EventQueue(
    Lane lane, Semaphore places, List<Handler<Object>> handlers, AtomicInteger waiters) {
  EventQueue(Lane lane, int places, List<Handler<Object>> handlers) {
    this(lane, new Semaphore(places, true), List.copyOf(handlers), new AtomicInteger());
  }

  Gate gate() {
    return Gate.of(lane);
  }
}
