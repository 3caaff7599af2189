package io.lazyloop.internal.tuner;

import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * Tells when work has become much slower than usual, and stays so. It keeps a moving mean of the
 * latency and of its deviation, as TCP does for round trips, so a noisy backend gets a wider
 * margin. When work has clearly become faster, as after a slow start, it forgets the slower past.
 */
final class LatencyAlarm {
  /** A sample lasts an interval, and until this much work has ended. */
  private static final int SAMPLE_ENDINGS = 10;

  /** A pause, as for garbage collection, spoils one sample or two, and must not count. */
  private static final int SLOW_SAMPLES = 3;

  private static final double MIN_RISE = 1.5;
  private static final double DEVIATIONS = 3;
  private static final int MEMORY_SAMPLES = 64;
  private static final int WARM_UP_SAMPLES = 5;

  /** Throughput counts as fallen below this share of the usual. */
  private static final double FALLEN = 0.8;

  /** So many samples in a row can show that work has become faster. */
  private static final int RECENT_SAMPLES = 4;

  /**
   * The mean latency of n calls is taken to be off by chance by at most this over the root of n.
   */
  private static final double CHANCE = 5;

  private final long intervalNanos;
  private final Deque<TunerWindow> recent = new ArrayDeque<>();

  private int samples;
  private double usualNanos;
  private double deviationNanos;
  private double usualPerNano;

  /** How much the search's own steps up have raised the usual latency, by making work queue. */
  private double queueingFactor = 1;

  /** The lowest latency that a sample has lately proved possible. It drifts to the usual one. */
  private double bestNanos = Double.MAX_VALUE;

  private TunerWindow sample = TunerWindow.EMPTY;
  private double sampleAllowance = 1;
  private int slowSamples;
  private TunerWindow evidence = TunerWindow.EMPTY;

  LatencyAlarm(long intervalNanos) {
    this.intervalNanos = intervalNanos;
  }

  double usualNanos() {
    return usualNanos;
  }

  double unqueuedNanos() {
    // While there are few samples, the trouble's own first ones raise the usual latency much.
    return Math.min(bestNanos, usualNanos / queueingFactor);
  }

  /**
   * Returns the slow samples once there are enough, and null until then.
   *
   * @param probeRatio the applied limit over the chosen one. Latency may rise by as much.
   */
  @Nullable TunerWindow add(TunerWindow tick, double probeRatio) {
    sample = sample.plus(tick);
    sampleAllowance = Math.max(sampleAllowance, probeRatio);
    if (sample.nanos() < intervalNanos || sample.ended() < SAMPLE_ENDINGS) {
      return null;
    }
    TunerWindow full = sample;
    double threshold = Math.max(MIN_RISE * usualNanos, usualNanos + DEVIATIONS * deviationNanos);
    boolean warm = samples >= WARM_UP_SAMPLES;
    if (warm && full.latencyNanos() > threshold * sampleAllowance && isOverloaded(full)) {
      // The first slow sample began before the trouble did, so it is no measure of it.
      evidence = slowSamples++ == 0 ? TunerWindow.EMPTY : evidence.plus(full);
    } else {
      slowSamples = 0;
    }
    // The first trial begins at once, and the alarm must not be blind for as long as that lasts.
    if (!warm || (sampleAllowance == 1 && probeRatio == 1 && slowSamples <= 1)) {
      boolean bounded = warm && threshold > 0;
      learn(bounded ? Math.min(full.latencyNanos(), threshold) : full.latencyNanos(), full);
    }
    bestNanos += (usualNanos - bestNanos) / MEMORY_SAMPLES;
    bestNanos = Math.min(bestNanos, full.latencyNanos() * chanceFactor(full.ended()));
    // A lower probe may be faster just because less is queued.
    if (probeRatio >= 1) {
      relearnIfFaster(full);
    }
    sample = TunerWindow.EMPTY;
    sampleAllowance = 1;
    return slowSamples >= SLOW_SAMPLES ? evidence : null;
  }

  /** A backend that is slower but still keeps up with the demand needs no protection. */
  private boolean isOverloaded(TunerWindow slow) {
    return slow.meanRunning() > 1
        && (slow.isSaturated() || slow.endedPerNano() < FALLEN * usualPerNano);
  }

  private void learn(double latencyNanos, TunerWindow full) {
    samples = Math.min(samples + 1, MEMORY_SAMPLES);
    if (samples > 1) {
      deviationNanos += (Math.abs(latencyNanos - usualNanos) - deviationNanos) / samples;
    }
    usualNanos += (latencyNanos - usualNanos) / samples;
    usualPerNano += (full.endedPerNano() - usualPerNano) / samples;
  }

  /**
   * Starts afresh from the recent samples if they lie far below the usual latency, given their own
   * scatter. The usual deviation is no measure here, because a slow spell has inflated that too.
   */
  private void relearnIfFaster(TunerWindow full) {
    recent.addLast(full);
    if (recent.size() > RECENT_SAMPLES) {
      recent.removeFirst();
    }
    var latencies = recent.stream().mapToDouble(TunerWindow::latencyNanos).summaryStatistics();
    long ended = recent.stream().mapToLong(TunerWindow::ended).sum();
    double atMost = latencies.getMax() + (latencies.getMax() - latencies.getMin());
    if (recent.size() == RECENT_SAMPLES && atMost * chanceFactor(ended) < usualNanos) {
      samples = 0;
      deviationNanos = 0;
      recent.forEach(each -> learn(each.latencyNanos(), each));
      samples = WARM_UP_SAMPLES;
    }
  }

  private static double chanceFactor(long ended) {
    return 1 + CHANCE / Math.sqrt((double) ended);
  }

  /** Takes a window as the new normal. The relative noise is assumed to stay. */
  void accept(TunerWindow normal) {
    deviationNanos *= usualNanos == 0 ? 1 : normal.latencyNanos() / usualNanos;
    usualNanos = normal.latencyNanos();
    usualPerNano = normal.endedPerNano();
    queueingFactor = 1;
    bestNanos = Double.MAX_VALUE;
    recent.clear();
    // One window is a rough measure, so the next samples weigh more.
    samples = Math.min(samples, 2 * WARM_UP_SAMPLES);
    clear();
  }

  void clear() {
    sample = TunerWindow.EMPTY;
    slowSamples = 0;
  }

  /** Expects the change of latency that a trial has shown for its probe, which is now chosen. */
  void follow(TunerTrial adopted) {
    double step = (double) adopted.probe / adopted.base;
    double ratio =
        adopted.probeTotal.latencyNanos() / Math.max(1, adopted.baseTotal.latencyNanos());
    // Anything beyond the step is the backend's own doing, and must still raise the alarm.
    double expected = Math.clamp(ratio, Math.min(1, step), Math.max(1, step));
    usualNanos *= expected;
    recent.clear();
    queueingFactor = Math.max(1, queueingFactor * expected);
    deviationNanos *= expected;
    usualPerNano = adopted.probeTotal.endedPerNano();
  }
}
