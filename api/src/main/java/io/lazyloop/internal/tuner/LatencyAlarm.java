package io.lazyloop.internal.tuner;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tells when work has become much slower than usual, and stays so. The usual latency is the median
 * of the recent samples, so a slow start is soon forgotten. A backend whose samples differ much
 * from one to the next gets a wider margin.
 */
final class LatencyAlarm {
  /** A sample lasts an interval, and until this much work has ended. */
  private static final int SAMPLE_ENDINGS = 10;

  /** A pause, as for garbage collection, spoils one sample or two, and must not count. */
  private static final int SLOW_SAMPLES = 3;

  private static final int MEMORY_SAMPLES = 12;
  private static final int MIN_SAMPLES = 4;
  private static final double RISE = 1.5;

  private final long intervalNanos;
  private final List<Double> recent = new ArrayList<>();
  private TunerWindow sample = TunerWindow.EMPTY;
  private TunerWindow evidence = TunerWindow.EMPTY;
  private int slowSamples;

  LatencyAlarm(long intervalNanos) {
    this.intervalNanos = intervalNanos;
  }

  double usualNanos() {
    return median(recent.stream());
  }

  private double threshold() {
    if (recent.size() < MIN_SAMPLES) {
      return Double.POSITIVE_INFINITY;
    }
    var changes =
        IntStream.range(1, recent.size()).mapToObj(i -> recent.get(i) - recent.get(i - 1));
    return Math.max(RISE * usualNanos(), usualNanos() + 5 * median(changes.map(Math::abs)));
  }

  private static double median(Stream<Double> values) {
    List<Double> sorted = values.sorted().toList();
    return sorted.get(sorted.size() / 2);
  }

  /** Returns the slow samples once there are enough, and null until then. */
  @Nullable TunerWindow add(TunerWindow tick, int chosenLimit) {
    TunerWindow full = sample.plus(tick);
    boolean ended = full.nanos() >= intervalNanos && full.ended() >= SAMPLE_ENDINGS;
    sample = ended ? TunerWindow.EMPTY : full;
    if (!ended) {
      return null;
    }
    // At a higher probe, latency may rise by as much as the limit.
    double allowance = Math.max(1, (double) full.done().running() / chosenLimit);
    if (full.done().running() > 1 && full.latencyNanos() > allowance * threshold()) {
      // The first slow sample began before the trouble did, so it is no measure of it.
      evidence = slowSamples++ == 0 ? TunerWindow.EMPTY : evidence.plus(full);
      slowSamples %= SLOW_SAMPLES;
      return slowSamples == 0 ? evidence : null;
    }
    slowSamples = 0;
    if (allowance == 1) {
      recent.addLast(full.latencyNanos());
    }
    if (recent.size() > MEMORY_SAMPLES) {
      recent.removeFirst();
    }
    return null;
  }

  /** Starts afresh, with this as the usual latency. */
  void accept(double latencyNanos) {
    recent.clear();
    recent.addAll(Collections.nCopies(MIN_SAMPLES, latencyNanos));
    sample = TunerWindow.EMPTY;
  }

  /** Expects the rise that a higher limit has shown in its trial. */
  void expect(double factor) {
    recent.replaceAll(nanos -> nanos * factor);
  }
}
