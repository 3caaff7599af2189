package io.lazyloop.events;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;

/**
 * The ways to raise an event. Each only enqueues it: no handler runs on the caller's thread. They
 * differ in what they do when there is no room.
 *
 * <p>An event from outside needs a place in its type's queue and one in its session, and keeps them
 * until it and all the events that it caused have been handled. An event that one of the
 * application's own handlers raises needs no place, and is taken even while the application drains.
 * Every event waits for a slot before its handlers run, and those that handlers raise get one
 * first.
 *
 * <p>All methods throw {@link IllegalArgumentException} for an event that has no handler, and
 * {@link RejectedExecutionException} once the application is closed to the caller, or the session
 * has expired.
 */
public sealed interface Raiser permits Application, Session {
  /**
   * Raises an event.
   *
   * @param event any object that has a handler
   * @throws RejectedExecutionException if there is no room
   */
  void raise(Object event);

  /**
   * Raises an event if there is room.
   *
   * @param event any object that has a handler
   * @return false if there is none
   */
  boolean tryRaise(Object event);

  /**
   * Waits for room, and raises an event.
   *
   * @param event any object that has a handler
   * @return completes when this event and all that it caused have been handled, with the first
   *     failure if there was one. Cancelling it stops nothing. A handler that calls its {@code get}
   *     or {@code join} lends the slots that those events need. If one of them is stuck behind the
   *     handler in its own session, {@code get} and {@code join} throw {@link
   *     IllegalStateException}. Any other wait keeps the slots, and fails likewise once it has held
   *     such an event up for ten seconds.
   * @throws InterruptedException if interrupted first; the event was not raised
   */
  CompletableFuture<Void> post(Object event) throws InterruptedException;
}
