package io.lazyloop.events;

import static java.util.Objects.requireNonNull;

import io.lazyloop.Lane;
import io.lazyloop.internal.Drain;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * A set of event types, each with its queue and its handlers. An event raised here, and not in a
 * {@link Session}, gets a new session to itself, and so is in no order with any other.
 */
public final class Application extends Context implements Raiser, AutoCloseable {
  final Handler.OnFailure onFailure;
  final int pendingPerSession;
  final DeadlockWatch deadlockWatch;

  /** Counts the events from outside that have not been finished with. */
  final Drain drain = new Drain();

  private final EventSystem system;
  private final String name;
  private final Map<Class<?>, EventQueue> queues;
  private final SessionTable sessions;

  /** Set by {@link #closeNow}. */
  private volatile boolean aborted;

  Application(EventSystem system, ApplicationBuilder settings) {
    super(system);
    this.system = system;
    name = settings.name;
    onFailure = settings.onFailure;
    pendingPerSession = settings.pendingPerSession;
    queues = settings.newQueues();
    deadlockWatch = new DeadlockWatch(queues.values());
    sessions = new SessionTable(this, settings.sessionTimeoutNanos);
  }

  /** {@return the system that this application belongs to} */
  public EventSystem system() {
    return system;
  }

  /** {@return a new session without a key} It holds no thread, and needs no closing. */
  public Session newSession() {
    return new Session(this, null);
  }

  /**
   * Gives the session of a key, making it on first use. The application keeps it until it
   * {@linkplain ApplicationBuilder#sessionTimeout expires}, so keep the key and not the session.
   *
   * @param key compared by {@code equals}
   * @return the session, whose timeout starts again
   * @throws RejectedExecutionException once the application has closed and drained
   */
  public Session session(Object key) {
    return sessions.findOrMake(requireNonNull(key, "key"));
  }

  /**
   * As {@link #session}, but makes none. Use it for keys that clients send.
   *
   * @param key compared by {@code equals}
   * @return the session, whose timeout starts again, unless there is none or it has expired
   */
  public Optional<Session> findSession(Object key) {
    return Optional.ofNullable(sessions.find(requireNonNull(key, "key")));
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
   * stays pending. A callback of one of its futures does not wait.
   *
   * @throws IllegalStateException if called by one of its handlers, which would wait for itself
   */
  @Override
  public void close() {
    checkCallerIsNoHandler();
    drain.close();
    retireIfDrained();
    if (queues.values().stream().noneMatch(queue -> queue.gate().lane().callerIsInside())) {
      drain.await(this::closeNow);
      retireIfDrained();
      queues.values().forEach(queue -> queue.lane().close());
    }
  }

  /**
   * Refuses all events, starts no further handler and interrupts the running ones, without waiting.
   * A dropped event fails the future from {@link #post}, if it has one.
   */
  public void closeNow() {
    aborted = true;
    drain.close();
    queues.values().forEach(queue -> queue.lane().shutdownNow());
    retireIfDrained();
  }

  void checkCallerIsNoHandler() {
    Delivery poster = Cascade.posterOfCallback(this);
    if (Delivery.currentIn(this) != null || (poster != null && !poster.cascade.hasEnded())) {
      throw new IllegalStateException("a handler cannot wait for its own " + this + " to close");
    }
  }

  /** Lets go of everything, once closed and empty. Whoever may have brought that about calls it. */
  void retireIfDrained() {
    if (drain.isDrained()) {
      system.forget(this);
      sessions.clear();
      deadlockWatch.alarm.stop();
      queues.values().forEach(queue -> queue.lane().shutdown());
    }
  }

  RejectedExecutionException closed() {
    return new RejectedExecutionException(this + " is closed");
  }

  @Nullable EventQueue exactQueueFor(Class<?> type) {
    return queues.get(type);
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
