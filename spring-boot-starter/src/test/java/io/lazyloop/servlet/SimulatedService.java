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
import java.util.function.LongSupplier;

/**
 * A service on one CPU in simulated time, behind the real shedder and backend limit. A request
 * waits for the CPU in order of arrival, passes the lane, computes, and then waits for a backend.
 * It needs the CPU again to take the backend's answer, and holds its connection until then.
 */
final class SimulatedService implements BackendLimit.Host {
  static final long MS = 1_000_000;
  static final long SECOND = 1000 * MS;
  private static final long PATIENCE = 250 * MS;
  private static final long STEP_CPU = 20_000;

  /** Tomcat's default. Further clients are lost. */
  private static final int MOST_CONNECTIONS = 8192;

  /** One request. Its kind fills in what it needs. */
  static final class Request {
    long cpu = 30_000;
    long pooled;
    long unpooled;
    Priority band = Priority.MEDIUM;
    long arrived;

    /** When it last joined the queue for the CPU, from which the lane counts its wait. */
    long ready;

    CompletableFuture<Long> turn;
    long began;
    BackendLimit.Ticket ticket;
    long latency = -1;
    boolean refused;
  }

  /** Work for the CPU, which returns how long it keeps it. */
  private record Step(long ready, LongSupplier work) {}

  private record Event(long at, long order, Runnable action) {}

  final Random random;
  int poolSize = 10;

  /** The share of a pool's connections that go to its newest waiter, as in HikariCP. */
  double barging;

  /** What it costs to accept a client. One connects if no other has left a connection idle. */
  long acceptCpu;

  int limit = Integer.MAX_VALUE;
  long now;

  private final PriorityQueue<Event> events =
      new PriorityQueue<>(Comparator.comparingLong(Event::at).thenComparingLong(Event::order));
  private final List<Request> all = new ArrayList<>();
  private final Deque<Step> runQueue = new ArrayDeque<>();
  private final Deque<Request> granted = new ArrayDeque<>();
  private final Deque<Request> laneQueue = new ArrayDeque<>();
  private final Deque<Request> poolQueue = new ArrayDeque<>();
  private final Shedder shedder =
      new Shedder(OverloadFilter.DEFAULT_TARGET_DELAY.toNanos(), 0, () -> {});
  private final BackendLimit backend = new BackendLimit(Integer.MAX_VALUE, this, 0);

  /** How long the step that has the CPU had waited for it. */
  private long delay;

  private long order;
  private long pausedUntil;
  private boolean computing;
  private int running;
  private int poolInUse;
  private int clients;
  private int idleConnections;

  SimulatedService(long seed) {
    random = new Random(seed * 0x9E3779B97F4A7C15L);
  }

  @Override
  public void setLimit(int slots) {
    limit = slots;
  }

  @Override
  public void reportOverload() {
    shedder.beginRefusing(now);
  }

  @Override
  public long schedulingDelayNanos() {
    return delay;
  }

  @Override
  public void startTicks(long periodNanos) {
    resumeAfter(
        periodNanos,
        () -> {
          if (backend.onTick(now)) {
            startTicks(periodNanos);
          }
        });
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
      at(request.arrived, () -> arrive(request, kind));
    }
    return this;
  }

  private void arrive(Request request, Consumer<Request> kind) {
    if (clients == MOST_CONNECTIONS) {
      return;
    }
    clients++;
    kind.accept(request);
    if (idleConnections > 0) {
      idleConnections--;
    } else if (acceptCpu > 0) {
      whenCpuIsFree(() -> acceptCpu);
    }
    runQueue.add(new Step(request.arrived, () -> enter(request)));
  }

  private void leave(Request request) {
    clients--;
    idleConnections += now - request.arrived <= PATIENCE ? 1 : 0;
  }

  /** Takes the CPU away for a share of the first seconds, as a busy neighbour does. */
  SimulatedService stalls(double share, long meanNanos, double seconds) {
    for (long time = 0; time < seconds * SECOND; time += exponential((long) (meanNanos / share))) {
      pause((double) time / SECOND, exponential(meanNanos));
    }
    return this;
  }

  /** Keeps the CPU between two times in seconds, as two batch jobs do that yield to each other. */
  SimulatedService compute(double from, double to, long sliceNanos) {
    LongSupplier slice =
        new LongSupplier() {
          @Override
          public long getAsLong() {
            if (now < to * SECOND) {
              whenCpuIsFree(this);
            }
            return sliceNanos;
          }
        };
    at((long) (from * SECOND), () -> List.of(slice, slice).forEach(this::whenCpuIsFree));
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

  private void whenCpuIsFree(LongSupplier work) {
    runQueue.add(new Step(now, work));
  }

  private void compute() {
    if (computing || (granted.isEmpty() && runQueue.isEmpty())) {
      return;
    }
    computing = true;
    Step step = granted.isEmpty() ? runQueue.remove() : new Step(now - delay, () -> 0);
    delay = now - step.ready();
    long stepNanos = step.work().getAsLong();
    Request request = granted.poll();
    at(
        now + stepNanos + (request == null ? 0 : request.cpu),
        () -> {
          computing = false;
          if (request != null) {
            call(request);
          }
        });
  }

  private long enter(Request request) {
    if (request.turn != null) {
      backend.onTurn();
    } else if ((request.turn = backend.turn()) != null) {
      var _ =
          request.turn.thenRun(
              () -> {
                request.ready = now;
                whenCpuIsFree(() -> enter(request));
              });
      backend.onWait(now);
      return STEP_CPU;
    }
    Request oldest = laneQueue.isEmpty() ? request : laneQueue.element();
    shedder.observe(now, now - oldest.ready);
    while (!laneQueue.isEmpty() && refuses(laneQueue.element())) {
      laneQueue.remove();
    }
    if (refuses(request)) {
      return STEP_CPU;
    }
    laneQueue.add(request);
    admit();
    if (laneQueue.isEmpty()) {
      return 0;
    }
    backend.onWait(now);
    return STEP_CPU;
  }

  private boolean refuses(Request request) {
    request.refused = shedder.refuses(now, now - request.ready, request.band);
    if (request.refused) {
      leave(request);
      whenCpuIsFree(() -> STEP_CPU);
    }
    return request.refused;
  }

  private void admit() {
    while (running < limit && !laneQueue.isEmpty()) {
      Request request = laneQueue.remove();
      if (!refuses(request)) {
        running++;
        request.began = now;
        request.ticket = backend.onBegin(now, request.turn);
        granted.add(request);
      }
    }
  }

  private void call(Request request) {
    if (request.pooled > 0) {
      poolQueue.add(request);
      lend();
    } else if (request.unpooled > 0) {
      resumeAfter(request.unpooled, () -> end(request));
    } else {
      end(request);
    }
  }

  private void resumeAfter(long nanos, Runnable step) {
    at(
        now + nanos,
        () ->
            whenCpuIsFree(
                () -> {
                  step.run();
                  return STEP_CPU;
                }));
  }

  private void lend() {
    while (poolInUse < poolSize && !poolQueue.isEmpty()) {
      Request request =
          random.nextDouble() < barging ? poolQueue.removeLast() : poolQueue.removeFirst();
      poolInUse++;
      resumeAfter(
          request.pooled,
          () -> {
            poolInUse--;
            if (request.unpooled > 0) {
              resumeAfter(request.unpooled, () -> end(request));
            } else {
              end(request);
            }
            lend();
          });
    }
  }

  private void end(Request request) {
    running--;
    leave(request);
    request.latency = now - request.arrived;
    backend.onEnd(request.ticket, now);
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
