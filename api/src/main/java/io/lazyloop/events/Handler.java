package io.lazyloop.events;

/**
 * Handles events of one type, on a green thread. It may block.
 *
 * @param <E> the event type
 */
@FunctionalInterface
public interface Handler<E> {
  /**
   * Handles an event.
   *
   * @param event what was raised
   * @param session where it was raised, and the way to the application and the system
   * @throws Exception to report a failure, which the type's lane counts; other handlers and later
   *     events still run
   */
  void handle(E event, Session session) throws Exception;

  /**
   * Handles events of one type on an offload pool, and answers each with another event.
   *
   * @param <E> the event type
   */
  @FunctionalInterface
  interface Offloaded<E> {
    /**
     * Handles an event.
     *
     * @param event what was raised
     * @param session where it was raised
     * @return the response, which is raised in the same session
     * @throws Exception to report a failure instead
     */
    Object respond(E event, Session session) throws Exception;
  }

  /** Hears of what a handler threw, before the session goes on to its next event. */
  @FunctionalInterface
  interface OnFailure {
    /**
     * Deals with a failure. It may block, and raise events as a handler does.
     *
     * @param failure what the handler threw
     * @param event what it was handling
     * @param session where that was raised
     * @throws Exception which goes to the uncaught-exception handler
     */
    void failed(Throwable failure, Object event, Session session) throws Exception;
  }
}
