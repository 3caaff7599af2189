package io.lazyloop.events;

import io.lazyloop.Lane;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;

/**
 * One event type's queue and handlers. An event enters the lane only when it is the first of its
 * session, so that none holds a slot while it waits for an earlier one. By then it is too late to
 * refuse it, so the bound is on the places and not on the lane.
 */
final class EventQueue {
  final Lane lane;
  final Semaphore places;
  final List<Handler<Object>> handlers;

  /** The running events whose handlers have posted or waited. Each adds and removes itself. */
  final Set<Delivery> mayWait = ConcurrentHashMap.newKeySet();

  EventQueue(Lane lane, int places, List<Handler<Object>> handlers) {
    this.lane = lane;
    this.places = new Semaphore(places, true);
    this.handlers = List.copyOf(handlers);
  }
}
