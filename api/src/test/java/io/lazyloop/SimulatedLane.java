package io.lazyloop;

import io.lazyloop.internal.Load;
import io.lazyloop.internal.tuner.TunerControl;
import io.lazyloop.internal.tuner.TunerTarget;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A lane on a simulated clock, and the search that tunes it. Throughput is a function of the work
 * running, times noise that lingers from tick to tick, with now and then a pause.
 */
final class SimulatedLane implements TunerTarget {
  static final int MAX = 2000;
  private static final double TICK_SECONDS = 0.1;

  final List<Tuner.Decision> decisions = new ArrayList<>();
  private final SplittableRandom random;
  private final double noise;
  private final TunerControl search;

  IntToDoubleFunction perSecond;

  /** How much work wants to run at once. */
  int demand = Integer.MAX_VALUE;

  int fullPostsPerTick;
  int quotaPostsPerTick;
  int emptyPollsPerTick;
  int capacity = 8;
  int quota = 10;
  int limit;
  int lowestLimit = Integer.MAX_VALUE;
  int highestLimit;

  private long nowNanos;
  private double disturbance;
  private double completed;
  private Load counts = new Load(0, 0, 0, 0, 0, 0, 0);

  SimulatedLane(IntToDoubleFunction perSecond, int limit, double noise, long seed) {
    this(perSecond, limit, noise, seed, 1, MAX);
  }

  SimulatedLane(
      IntToDoubleFunction perSecond, int limit, double noise, long seed, int min, int max) {
    this.perSecond = perSecond;
    this.limit = limit;
    this.noise = noise;
    random = new SplittableRandom(seed);
    search = new TunerControl(this, min, max, (long) (TICK_SECONDS * 1e9), decisions::add);
  }

  /** Tasks wait 20 ms for a device that serves so many at once. */
  static IntToDoubleFunction ioBound(int parallelism) {
    return running -> Math.min(running, parallelism) / 0.020;
  }

  /** Returns the mean throughput, probes included, as a share of the best fixed setting's. */
  double run(int seconds) {
    int ticks = (int) Math.round(seconds / TICK_SECONDS);
    double total = 0;
    for (int i = 0; i < ticks; i++) {
      int running = Math.min(limit, demand);
      // The first half of a tick still shows the work that the previous limit let in.
      double rate =
          (perSecond.applyAsDouble(running) + perSecond.applyAsDouble(counts.running())) / 2;
      total += rate;
      disturbance = 0.6 * disturbance + 0.8 * noise * random.nextGaussian();
      double pause = noise > 0 && random.nextInt(100) == 0 ? 0.3 : 1;
      completed += rate * TICK_SECONDS * Math.exp(disturbance) * pause;
      counts =
          new Load(
              running,
              (long) completed,
              (long) completed,
              0,
              counts.fullPosts() + fullPostsPerTick,
              counts.quotaPosts() + quotaPostsPerTick,
              counts.emptyPolls() + emptyPollsPerTick);
      nowNanos += (long) (TICK_SECONDS * 1e9);
      search.tick(nowNanos);
    }
    return total / ticks / IntStream.rangeClosed(1, MAX).mapToDouble(perSecond).max().orElseThrow();
  }

  /** The concurrency decided on. */
  int finish() {
    search.finish();
    return limit;
  }

  @Override
  public Load counts() {
    return counts;
  }

  @Override
  public int concurrency() {
    return limit;
  }

  @Override
  public void setConcurrency(int concurrency) {
    limit = concurrency;
    lowestLimit = Math.min(lowestLimit, limit);
    highestLimit = Math.max(highestLimit, limit);
  }

  @Override
  public @Nullable Growth growCapacity() {
    return Growth.doubling(capacity, 100, to -> capacity = to);
  }

  @Override
  public @Nullable Growth growQuota() {
    return Growth.doubling(quota, 50, to -> quota = to);
  }
}
