package io.lazyloop.events;

import static java.util.Objects.requireNonNull;

import io.lazyloop.AdmissionPolicy;
import io.lazyloop.Lane;
import io.lazyloop.LaneBuilder;
import io.lazyloop.LaneGroup;
import io.lazyloop.OffloadPool;
import io.lazyloop.internal.Checks;
import io.lazyloop.internal.Uncaught;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The handlers and limits of a new application, from {@link EventSystem#application}. An event goes
 * to the handlers of its own class, or, if that has none, of the first supertype registered.
 */
public final class ApplicationBuilder {
  /** One type's settings. */
  private static final class TypeSettings {
    final LaneBuilder lane;
    int pending = 1024;

    TypeSettings(String name) {
      lane = Lane.builder(name).queueCapacity(Integer.MAX_VALUE);
    }
  }

  final String name;
  int pendingPerSession = 64;
  long sessionTimeoutNanos = TimeUnit.MINUTES.toNanos(30);
  Handler.OnFailure onFailure = (failure, _, _) -> Uncaught.report(failure);

  private final EventSystem system;
  private final Map<Class<?>, List<Handler<Object>>> handlers = new LinkedHashMap<>();
  private final Map<Class<?>, TypeSettings> types = new HashMap<>();
  private @Nullable AdmissionPolicy policy;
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
          Delivery delivery = requireNonNull(Delivery.current());
          delivery.pool = pool;
          try {
            Object response =
                pool.call(() -> delivery.callAsHandler(() -> handler.respond(event, session)));
            session.raise(requireNonNull(response, "an offloaded handler's response"));
          } finally {
            delivery.pool = null;
          }
        });
  }

  /**
   * Limits one type's events. The defaults are 256 and 1,024.
   *
   * @param type an event type that has a handler
   * @param running how many are handled at once, whoever raised them
   * @param pending how many from outside may be unfinished, the running ones included
   * @return this builder
   */
  public ApplicationBuilder limit(Class<?> type, int running, int pending) {
    Checks.atLeast(1, running, "running");
    Checks.atLeast(1, pending, "pending");
    settingsOf(type).lane.limit(running);
    settingsOf(type).pending = pending;
    return this;
  }

  /**
   * Limits the events that are handled at once, of all types together. The {@link #policy} shares
   * these slots among the types. The default is 256.
   *
   * @param running at least 1
   * @return this builder
   */
  public ApplicationBuilder limit(int running) {
    this.running = Checks.atLeast(1, running, "running");
    return this;
  }

  /**
   * Sets which type gets a slot of the application that has come free. By default they take turns
   * by {@linkplain AdmissionPolicy#deficitRoundRobin deficit round robin}.
   *
   * @param policy a policy for this application alone; its candidates are the types' lanes
   * @return this builder
   */
  public ApplicationBuilder policy(AdmissionPolicy policy) {
    this.policy = requireNonNull(policy, "policy");
    return this;
  }

  /**
   * Sets a type's share under deficit round robin, as {@link LaneBuilder#quantum} does.
   *
   * @param type an event type that has a handler
   * @param events per round; at least 1
   * @return this builder
   */
  public ApplicationBuilder quantum(Class<?> type, int events) {
    settingsOf(type).lane.quantum(events);
    return this;
  }

  /**
   * Caps the credit that a type saves while it is quiet, as {@link LaneBuilder#burst} does.
   *
   * @param type an event type that has a handler
   * @param events the most in one turn; at least the quantum
   * @return this builder
   */
  public ApplicationBuilder burst(Class<?> type, int events) {
    settingsOf(type).lane.burst(events);
    return this;
  }

  /**
   * Sets a type's place under strict priority, as {@link LaneBuilder#rank} does.
   *
   * @param type an event type that has a handler
   * @param rank higher goes first
   * @return this builder
   */
  public ApplicationBuilder rank(Class<?> type, int rank) {
    settingsOf(type).lane.rank(rank);
    return this;
  }

  /**
   * Sets how long a {@linkplain Application#session session with a key} may go without an event or
   * a look-up; by default 30 minutes. It expires up to a sixteenth later: its key no longer finds
   * it, it refuses events from outside, and it gets a {@link Session.Expired}.
   *
   * @param timeout a positive duration
   * @return this builder
   */
  public ApplicationBuilder sessionTimeout(Duration timeout) {
    sessionTimeoutNanos = Checks.positiveNanos(timeout, "sessionTimeout");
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
   * @throws IllegalStateException if a type with settings has no handler, or the system is closed
   * @throws IllegalArgumentException if a type's burst is less than its quantum
   */
  public Application build() {
    for (Class<?> type : types.keySet()) {
      if (!handlers.containsKey(type)) {
        throw new IllegalStateException(type.getName() + " has settings but no handler");
      }
    }
    return system.open(this);
  }

  private TypeSettings settingsOf(Class<?> type) {
    return types.computeIfAbsent(
        requireNonNull(type, "type"), _ -> new TypeSettings(name + "." + type.getSimpleName()));
  }

  Map<Class<?>, EventQueue> newQueues() {
    LaneGroup group =
        (policy == null ? new LaneGroup(running) : new LaneGroup(running, policy)).named(name);
    Map<Class<?>, EventQueue> queues = new LinkedHashMap<>();
    try {
      handlers.forEach(
          (type, ofType) -> {
            TypeSettings settings = settingsOf(type);
            queues.put(
                type, new EventQueue(settings.lane.group(group).build(), settings.pending, ofType));
          });
    } catch (IllegalArgumentException badSettings) {
      queues.values().forEach(queue -> queue.lane().shutdown());
      throw badSettings;
    }
    return queues;
  }
}
