package io.lazyloop.jmh.parity;

import io.lazyloop.jmh.parity.Threads.Action;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Collects the times of a program's steps, from any thread, once the warm-up is over. */
final class Stopwatch {
  private static final Duration WARM_UP =
      Duration.ofMillis(Long.getLong(Program.WARM_UP_PROPERTY, 550));
  private static final Duration MEASURED = Duration.ofMillis(550);

  /** A program whose steps are slow runs on until it has this many. */
  private static final int MIN_SAMPLES = 3;

  private final long warmNanos = System.nanoTime() + WARM_UP.toNanos();
  private final Queue<Long> samples = new ConcurrentLinkedQueue<>();

  /** Repeats a step on a virtual thread, and returns its median time in milliseconds. */
  static double median(Action step) throws InterruptedException {
    var watch = new Stopwatch();
    Threads.start(() -> watch.repeat(step)).join();
    return watch.millis(50);
  }

  /** As {@link #median}, on the calling platform thread. */
  static double medianOnCaller(Action step) throws Exception {
    var watch = new Stopwatch();
    watch.repeat(step);
    return watch.millis(50);
  }

  boolean isRunning() {
    return System.nanoTime() - warmNanos < MEASURED.toNanos() || samples.size() < MIN_SAMPLES;
  }

  void repeat(Action step) throws Exception {
    while (isRunning()) {
      time(step);
    }
  }

  void time(Action step) throws Exception {
    long startNanos = System.nanoTime();
    step.run();
    recordSince(startNanos);
  }

  void recordSince(long startNanos) {
    if (startNanos - warmNanos >= 0) {
      samples.add(System.nanoTime() - startNanos);
    }
  }

  double millis(int percentile) {
    long[] sorted = samples.stream().mapToLong(Long::longValue).sorted().toArray();
    return sorted[sorted.length * percentile / 100] / 1e6;
  }
}
