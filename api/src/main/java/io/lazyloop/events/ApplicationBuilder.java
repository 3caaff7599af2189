package io.lazyloop.events;

import static java.util.Objects.requireNonNull;

import io.lazyloop.Lane;
import io.lazyloop.LaneGroup;
import io.lazyloop.OffloadPool;
import io.lazyloop.internal.Checks;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;

/**
 * The handlers and limits of a new application, from {@link EventSystem#application}. An event goes
 * to the handlers of its own class, or, if that has none, of the first supertype registered.
 */
public final class ApplicationBuilder {
  private record Limits(int running, int pending) {}

  private static final Limits DEFAULT_LIMITS = new Limits(256, 1024);

  final String name;
  int pendingPerSession = 64;
  Handler.OnFailure onFailure = (failure, _, _) -> Delivery.report(failure);

  private final EventSystem system;
  private final Map<Class<?>, List<Handler<Object>>> handlers = new LinkedHashMap<>();
  private final Map<Class<?>, Limits> limits = new HashMap<>();
  private int running = 256;

  ApplicationBuilder(EventSystem system, String name) {
    this.system = system;
    this.name = Checks.notBlank(name, "an application's name");
  }

  /**
   * Adds a handler. Those of one type run one after another, in the order of these calls.
   *
   * @param <E> the event type
   * @param type the event type
   * @param handler plain blocking code
   * @return this builder
   */
  public <E> ApplicationBuilder on(Class<E> type, Handler<? super E> handler) {
    requireNonNull(handler, "handler");
    handlers
        .computeIfAbsent(requireNonNull(type, "type"), _ -> new ArrayList<>())
        .add((event, session) -> handler.handle(type.cast(event), session));
    return this;
  }

  /**
   * Adds a handler that runs on an offload pool and answers with an event. Its session waits
   * meanwhile, also for room in the pool.
   *
   * @param <E> the event type
   * @param type the event type
   * @param pool where the handler runs; the application does not close it
   * @param handler gives the response
   * @return this builder
   */
  public <E> ApplicationBuilder offload(
      Class<E> type, OffloadPool pool, Handler.Offloaded<? super E> handler) {
    requireNonNull(pool, "pool");
    requireNonNull(handler, "handler");
    return on(
        type,
        (event, session) -> {
          ScopedValue.Carrier asHandler = Delivery.carryCurrent();
          Object response = pool.call(() -> asHandler.call(() -> handler.respond(event, session)));
          session.raise(requireNonNull(response, "an offloaded handler's response"));
        });
  }

  /**
   * Limits one type's events from outside. The defaults are 256 and 1,024.
   *
   * @param type an event type that has a handler
   * @param running how many are handled at once
   * @param pending how many may be raised and not yet finished with, the running ones included
   * @return this builder
   */
  public ApplicationBuilder limit(Class<?> type, int running, int pending) {
    limits.put(
        type,
        new Limits(Checks.atLeast(1, running, "running"), Checks.atLeast(1, pending, "pending")));
    return this;
  }

  /**
   * Limits the events from outside that are handled at once, of all types together. The types take
   * turns at these slots by deficit round robin. The default is 256.
   *
   * @param running at least 1
   * @return this builder
   */
  public ApplicationBuilder limit(int running) {
    this.running = Checks.atLeast(1, running, "running");
    return this;
  }

  /**
   * Limits the unfinished events from outside in any one session, so that it cannot fill a type's
   * queue alone. The default is 64.
   *
   * @param pending at least 1
   * @return this builder
   */
  public ApplicationBuilder limitPerSession(int pending) {
    pendingPerSession = Checks.atLeast(1, pending, "pending");
    return this;
  }

  /**
   * Sets who hears of what handlers throw. By default it is the uncaught-exception handler.
   *
   * @param handler hears of each failure
   * @return this builder
   */
  public ApplicationBuilder onFailure(Handler.OnFailure handler) {
    onFailure = requireNonNull(handler, "handler");
    return this;
  }

  /**
   * Opens the application.
   *
   * @return the application
   * @throws IllegalStateException if a limited type has no handler, or the system is closed
   */
  public Application build() {
    for (Class<?> type : limits.keySet()) {
      if (!handlers.containsKey(type)) {
        throw new IllegalStateException(type.getName() + " has a limit but no handler");
      }
    }
    return system.open(this);
  }

  Map<Class<?>, EventQueue> newQueues() {
    LaneGroup group = new LaneGroup(running).named(name);
    Map<Class<?>, EventQueue> queues = new LinkedHashMap<>();
    handlers.forEach(
        (type, ofType) -> {
          Limits limit = limits.getOrDefault(type, DEFAULT_LIMITS);
          Lane lane =
              Lane.builder(name + "." + type.getSimpleName())
                  .group(group)
                  .limit(limit.running())
                  .queueCapacity(Integer.MAX_VALUE)
                  .build();
          Semaphore places = new Semaphore(limit.pending(), true);
          queues.put(type, new EventQueue(lane, places, List.copyOf(ofType)));
        });
    return queues;
  }
}
