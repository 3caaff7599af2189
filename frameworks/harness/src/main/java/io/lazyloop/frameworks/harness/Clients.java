package io.lazyloop.frameworks.harness;

import io.lazyloop.testkit.load.Load;
import io.lazyloop.testkit.load.Schedule;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.HdrHistogram.ConcurrentHistogram;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * Sends the loads that wrk cannot, from a platform thread for each connection. A free connection
 * takes the next request of the schedule, so a slow answer holds up no other. Latency counts from
 * the time a request fell due, so a server that holds up all connections is also charged for the
 * requests behind.
 */
final class Clients {
  /** Time for the threads to start and connect before the first request falls due. */
  private static final Duration LEAD = Duration.ofMillis(100);

  /** Its time counts from the start of the run. */
  private record Request(long dueNanos, boolean slow) {}

  private final Connection.Factory connections;
  private final String path;
  private final String slowPath;
  private final long lengthNanos;
  private final long startNanos = System.nanoTime() + LEAD.toNanos();

  /** Guarded by this. A load that is flat out has none. */
  private final @Nullable Schedule schedule;

  // The thread of every connection writes these three.
  private final Histogram latencyMicros = new ConcurrentHistogram(3);
  private final Histogram slowLatencyMicros = new ConcurrentHistogram(3);
  private final LongAdder errors = new LongAdder();

  private Clients(
      Connection.Factory connections, String path, String slowPath, Load load, int seconds) {
    this.connections = connections;
    this.path = path;
    this.slowPath = slowPath;
    lengthNanos = Duration.ofSeconds(seconds).toNanos();
    schedule = load.isPaced() ? new Schedule(load) : null;
  }

  static Answers run(
      Connection.Factory connections, String path, String slowPath, Load load, int seconds) {
    var clients = new Clients(connections, path, slowPath, load, seconds);
    try (var threads = Executors.newCachedThreadPool()) {
      IntStream.range(0, load.connections())
          .mapToObj(_ -> CompletableFuture.runAsync(clients::send, threads))
          .toList()
          .forEach(CompletableFuture::join);
    }
    return clients.answers();
  }

  private Answers answers() {
    // If every connection has failed, nobody has taken the rest of the schedule.
    while (schedule != null && next() != null) {
      errors.increment();
    }
    long answered = latencyMicros.getTotalCount() + slowLatencyMicros.getTotalCount();
    return new Answers(
        answered,
        answered * 1e9 / Math.max(lengthNanos, now()),
        latencyMicros.getValueAtPercentile(50) / 1e3,
        latencyMicros.getValueAtPercentile(99) / 1e3,
        slowLatencyMicros.getValueAtPercentile(99) / 1e3,
        errors.sum());
  }

  /** Is one client, who reconnects when the server says so, and leaves after a failure. */
  private void send() {
    try {
      for (Request request = next(); request != null; ) {
        try (Connection connection = connections.open()) {
          for (boolean open = true; open && request != null; request = next()) {
            while (request.dueNanos() > now()) {
              LockSupport.parkNanos(request.dueNanos() - now());
            }
            open = connection.call(request.slow() ? slowPath : path);
            (request.slow() ? slowLatencyMicros : latencyMicros)
                .recordValue((now() - request.dueNanos()) / 1000);
          }
        }
      }
    } catch (IOException _) {
      errors.increment();
    }
  }

  /** Returns null once the run is over. */
  private synchronized @Nullable Request next() {
    Request request;
    if (schedule == null) {
      request = new Request(Math.max(0, now()), false);
    } else {
      request = new Request(schedule.dueNanos(), schedule.isSlow());
      schedule.advance();
    }
    return request.dueNanos() < lengthNanos ? request : null;
  }

  private long now() {
    return System.nanoTime() - startNanos;
  }
}
