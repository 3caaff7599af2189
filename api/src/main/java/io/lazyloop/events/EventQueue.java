package io.lazyloop.events;

import io.lazyloop.Lane;
import java.util.List;
import java.util.concurrent.Semaphore;

/**
 * One event type's queue and handlers. An event enters the lane only when it is the first of its
 * session, so that none holds a slot while it waits for an earlier one. By then it is too late to
 * refuse it, so the bound is on the places and not on the lane.
 */
record EventQueue(Lane lane, Semaphore places, List<Handler<Object>> handlers) {}
