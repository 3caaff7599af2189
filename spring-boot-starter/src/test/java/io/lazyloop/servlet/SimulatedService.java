package io.lazyloop.servlet;

import io.lazyloop.Priority;
import io.lazyloop.internal.lane.Shedder;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * A service on one CPU in simulated time, behind the real shedder and backend limit. A request
 * waits for the CPU in order of arrival, passes the lane, computes, and then waits for a backend.
 */
final class SimulatedService {
  static final long MS = 1_000_000;
  static final long SECOND = 1000 * MS;
  private static final long PATIENCE = 250 * MS;
  private static final long REFUSAL_CPU = 40_000;

  /** One request. Its kind fills in what it needs. */
  static final class Request {
    long cpu = 50_000;
    long pooled;
    long unpooled;
    Priority band = Priority.MEDIUM;
    long arrived;

    /** When it last joined the queue for the CPU, from which the lane counts its wait. */
    long ready;

    boolean hadTurn;
    long began;
    long latency = -1;
    boolean refused;
  }

  private record Event(long at, long order, Runnable action) {}

  final Random random;
  int poolSize = 10;

  /** The share of a pool's connections that go to its newest waiter, as in HikariCP. */
  double barging;

  int limit = Integer.MAX_VALUE;
  long now;

  private final PriorityQueue<Event> events =
      new PriorityQueue<>(Comparator.comparingLong(Event::at).thenComparingLong(Event::order));
  private final List<Request> all = new ArrayList<>();
  private final Deque<Request> runQueue = new ArrayDeque<>();
  private final Deque<Request> granted = new ArrayDeque<>();
  private final Deque<Request> laneQueue = new ArrayDeque<>();
  private final Deque<Request> poolQueue = new ArrayDeque<>();
  private final Shedder shedder =
      new Shedder(OverloadFilter.DEFAULT_TARGET_DELAY.toNanos(), 0, () -> {});
  private final BackendLimit backend = new BackendLimit(Integer.MAX_VALUE, this::resize, 0);
  private int places = BackendLimit.OPEN_QUEUE;
  private long order;
  private long pausedUntil;
  private boolean computing;
  private int running;
  private int poolInUse;

  SimulatedService(long seed) {
    random = new Random(seed * 0x9E3779B97F4A7C15L);
  }

  private void resize(int slots, int queueCapacity) {
    limit = slots;
    places = queueCapacity;
  }

  long exponential(long mean) {
    return (long) (random.nextExponential() * mean);
  }

  /** Adds random arrivals between two times in seconds. */
  SimulatedService offer(double perSecond, double from, double to, Consumer<Request> kind) {
    for (double time = from; (time += random.nextExponential() / perSecond) < to; ) {
      Request request = new Request();
      request.arrived = request.ready = (long) (time * SECOND);
      all.add(request);
      at(
          request.arrived,
          () -> {
            kind.accept(request);
            runQueue.add(request);
          });
    }
    return this;
  }

  /** Stops the whole process, as a collection does. */
  SimulatedService pause(double atSeconds, long nanos) {
    at((long) (atSeconds * SECOND), () -> pausedUntil = now + nanos);
    return this;
  }

  SimulatedService run() {
    for (Event event; (event = events.poll()) != null; ) {
      if (event.at() < pausedUntil) {
        at(pausedUntil, event.action());
      } else {
        now = event.at();
        event.action().run();
        admit();
        compute();
      }
    }
    return this;
  }

  private void at(long time, Runnable action) {
    events.add(new Event(time, order++, action));
  }

  private void compute() {
    if (computing || (granted.isEmpty() && runQueue.isEmpty())) {
      return;
    }
    if (granted.isEmpty()) {
      enter(runQueue.remove());
    }
    Request request = granted.poll();
    computing = true;
    at(
        now + (request == null ? REFUSAL_CPU : request.cpu),
        () -> {
          computing = false;
          if (request != null) {
            call(request);
          }
        });
  }

  private void enter(Request request) {
    if (request.hadTurn) {
      backend.onTurn();
    }
    CompletableFuture<?> turn = request.hadTurn ? null : backend.turn();
    if (turn != null) {
      request.hadTurn = true;
      var _ =
          turn.thenRun(
              () -> {
                request.ready = now;
                runQueue.add(request);
              });
      backend.onWait(now);
      pollWhileWaiting(request);
      return;
    }
    Request oldest = laneQueue.isEmpty() ? request : laneQueue.element();
    shedder.observe(now, now - oldest.ready);
    while (!laneQueue.isEmpty() && refuses(laneQueue.element())) {
      laneQueue.remove();
    }
    request.refused = refuses(request) || laneQueue.size() >= places;
    if (!request.refused) {
      laneQueue.add(request);
      admit();
      if (!laneQueue.isEmpty()) {
        backend.onWait(now);
        pollWhileWaiting(request);
      }
    }
  }

  private void pollWhileWaiting(Request request) {
    at(
        now + OverloadFilter.POLL_MILLIS * MS,
        () -> {
          if (request.began == 0 && !request.refused) {
            backend.onWait(now);
            pollWhileWaiting(request);
          }
        });
  }

  private boolean refuses(Request request) {
    request.refused = shedder.refuses(now, now - request.ready, request.band);
    return request.refused;
  }

  private void admit() {
    while (running < limit && !laneQueue.isEmpty()) {
      Request request = laneQueue.remove();
      if (!refuses(request)) {
        running++;
        request.began = now;
        backend.onBegin(now);
        granted.add(request);
      }
    }
  }

  private void call(Request request) {
    if (request.pooled == 0) {
      at(now + request.unpooled, () -> end(request));
    } else {
      poolQueue.add(request);
      lend();
    }
  }

  private void lend() {
    while (poolInUse < poolSize && !poolQueue.isEmpty()) {
      Request request =
          random.nextDouble() < barging ? poolQueue.removeLast() : poolQueue.removeFirst();
      poolInUse++;
      at(
          now + request.pooled,
          () -> {
            poolInUse--;
            end(request);
            lend();
          });
    }
  }

  private void end(Request request) {
    running--;
    request.latency = now - request.arrived;
    backend.onEnd(request.began, now);
  }

  List<Request> between(double from, double to) {
    return all.stream()
        .filter(request -> request.arrived >= from * SECOND && request.arrived < to * SECOND)
        .toList();
  }

  double refusedShare(double from, double to) {
    return refusedShare(between(from, to));
  }

  static double refusedShare(List<Request> requests) {
    return requests.stream().filter(request -> request.refused).count() / (double) requests.size();
  }

  /** Answers a second that came before their clients gave up. */
  double goodput(double from, double to) {
    return timelyLatencies(from, to).length / (to - from);
  }

  double p99Millis(double from, double to) {
    long[] sorted = timelyLatencies(from, to);
    return sorted.length == 0 ? Double.NaN : sorted[sorted.length * 99 / 100] / (double) MS;
  }

  private long[] timelyLatencies(double from, double to) {
    return between(from, to).stream()
        .mapToLong(request -> request.latency)
        .filter(latency -> latency >= 0 && latency <= PATIENCE)
        .sorted()
        .toArray();
  }
}
