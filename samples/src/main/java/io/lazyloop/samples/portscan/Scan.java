package io.lazyloop.samples.portscan;

import io.lazyloop.Lane;
import io.lazyloop.Priority;
import io.lazyloop.Tuner;
import java.io.IOException;
import java.io.Writer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * A range posts its hosts, and a host its ports, to three bands of one lane. Ports run first, and
 * the quotas keep ranges and hosts from filling the queue, so work is unfolded only as fast as it
 * is done: a /8 needs no more memory than a /24. The tuner finds how many probes to have under way.
 */
final class Scan {
  /** Each takes a descriptor, and some systems allow only 1,024. */
  private static final int MAX_PROBES = 900;

  private interface Step {
    void run() throws IOException, InterruptedException;
  }

  private final Lane lane =
      Lane.builder("scan").limit(64).queueCapacity(1000).quotas(10, 20, 70).build();

  /** One slot makes one writer, and the queue lets a slow disk slow the scan. */
  private final Lane logWriter = Lane.builder("scan-log").limit(1).build();

  private final int[] ports;
  private final Duration timeout;
  private final Writer log;

  // Written by any task; stopped also by the shutdown hook.
  private final LongAdder probed = new LongAdder();
  private final LongAdder open = new LongAdder();
  private final AtomicReference<@Nullable Exception> firstFailure = new AtomicReference<>();
  private volatile boolean stopped;

  Scan(int[] ports, Duration timeout, Writer log) {
    this.ports = ports;
    this.timeout = timeout;
    this.log = log;
  }

  /** Returns when every task, and every task that it posted, has ended. */
  void run(List<AddressRange> ranges) throws IOException, InterruptedException {
    try (logWriter;
        var _ = Tuner.between(8, MAX_PROBES).start(lane);
        lane) {
      for (int i = 0; i < ranges.size() && !stopped; i++) {
        AddressRange range = ranges.get(i);
        post(Priority.LOW, () -> scanRange(range));
      }
    }
    Exception failure = firstFailure.get();
    if (failure != null) {
      throw new IOException("The scan is incomplete: " + failure, failure);
    }
  }

  private void scanRange(AddressRange range) throws InterruptedException {
    for (int i = 0; i < range.size() && !stopped; i++) {
      var host = new Host(range.address(i));
      post(Priority.MEDIUM, () -> scanHost(host));
    }
  }

  private void scanHost(Host host) throws InterruptedException {
    for (int i = 0; i < ports.length && !stopped; i++) {
      int port = ports[i];
      post(Priority.HIGH, () -> scanPort(host, port));
    }
  }

  private void scanPort(Host host, int port) throws IOException, InterruptedException {
    if (stopped) {
      return;
    }
    if (host.accepts(port, timeout)) {
      String line = host.describe() + " " + port + "\n";
      logWriter.post(() -> attempt(() -> log.append(line).flush()));
      open.increment();
    }
    probed.increment();
  }

  private void post(Priority band, Step step) throws InterruptedException {
    lane.band(band).post(() -> attempt(step));
  }

  /** An inventory with a silent gap is worse than none, so a failure stops the scan. */
  private void attempt(Step step) {
    try {
      step.run();
    } catch (IOException | InterruptedException | RuntimeException failure) {
      firstFailure.compareAndSet(null, failure);
      stop();
    }
  }

  /** Starts no more probes. Those under way finish, and are logged. */
  void stop() {
    stopped = true;
  }

  long probed() {
    return probed.sum();
  }

  long open() {
    return open.sum();
  }
}
