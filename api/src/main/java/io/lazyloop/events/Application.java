package io.lazyloop.events;

import io.lazyloop.Lane;
import io.lazyloop.internal.Drain;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * A set of event types, each with its queue and its handlers. An event raised here, and not in a
 * {@link Session}, gets a new session to itself, and so is in no order with any other.
 */
public final class Application extends Context implements Raiser, AutoCloseable {
  final Handler.OnFailure onFailure;

  /** Counts the events from outside that have not been finished with. */
  final Drain drain = new Drain();

  private final EventSystem system;
  private final String name;
  private final int pendingPerSession;
  private final Map<Class<?>, EventQueue> queues;

  /** Set by {@link #closeNow}. */
  private volatile boolean aborted;

  Application(EventSystem system, ApplicationBuilder settings) {
    super(system);
    this.system = system;
    name = settings.name;
    onFailure = settings.onFailure;
    pendingPerSession = settings.pendingPerSession;
    queues = settings.newQueues();
  }

  /** {@return the system that this application belongs to} */
  public EventSystem system() {
    return system;
  }

  /** {@return a new session} It holds no thread and needs no closing. */
  public Session newSession() {
    return new Session(this, pendingPerSession);
  }

  /**
   * Gives the lane on which a type's events run, to read its counts or to set or tune its limit.
   * Leave its queue and its closing to the application.
   *
   * @param type an event type
   * @return its lane
   * @throws IllegalArgumentException if the type has no handler
   */
  public Lane lane(Class<?> type) {
    return queueFor(type).lane();
  }

  @Override
  public void raise(Object event) {
    newSession().raise(event);
  }

  @Override
  public boolean tryRaise(Object event) {
    return newSession().tryRaise(event);
  }

  @Override
  public CompletableFuture<Void> post(Object event) throws InterruptedException {
    return newSession().post(event);
  }

  /**
   * Refuses events from outside, and waits until all others, and those that they cause, have been
   * handled. An interrupt turns this into {@link #closeNow}; it still waits, and the interrupt
   * stays pending.
   *
   * @throws IllegalStateException if called by one of its handlers, which would wait for itself
   */
  @Override
  public void close() {
    if (Delivery.currentIn(this) != null) {
      throw new IllegalStateException("a handler cannot wait for its own " + this + " to close");
    }
    drain.close();
    drain.await(this::closeNow);
    system.forget(this);
    queues.values().forEach(queue -> queue.lane().close());
  }

  /**
   * Refuses all events, starts no further handler and interrupts the running ones, without waiting.
   * A dropped event fails the future from {@link #post}, if it has one.
   */
  public void closeNow() {
    aborted = true;
    drain.close();
    queues.values().forEach(queue -> queue.lane().shutdownNow());
  }

  boolean isAborted() {
    return aborted;
  }

  EventQueue queueFor(Class<?> type) {
    EventQueue exact = queues.get(type);
    if (exact != null) {
      return exact;
    }
    for (Map.Entry<Class<?>, EventQueue> entry : queues.entrySet()) {
      if (entry.getKey().isAssignableFrom(type)) {
        return entry.getValue();
      }
    }
    throw new IllegalArgumentException(this + " has no handler for " + type.getName());
  }

  @Override
  public String toString() {
    return "application " + name;
  }
}
