package io.lazyloop;

import static java.util.Objects.requireNonNull;

import io.lazyloop.internal.Checks;
import io.lazyloop.internal.tuner.TunedLane;
import io.lazyloop.internal.tuner.TunedPool;
import io.lazyloop.internal.tuner.TunerSearch;
import io.lazyloop.internal.tuner.TunerTarget;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Finds the concurrency at which a lane or an offload pool completes the most work, within the
 * bounds that it is given, and follows as the workload changes.
 *
 * <p>It adds concurrency while throughput rises. Otherwise it grows the queue or a quota if that is
 * the constraint, and if not it takes concurrency away. A change is first tried in turns with the
 * old setting, and is kept only if the difference stands out from the noise. So the limit of a
 * tuned lane moves about even when nothing is decided, though never out of bounds.
 *
 * <p>A tuner has one daemon thread, which ends when the tuner or its target is closed. Give each
 * target one tuner at most.
 */
public final class Tuner implements AutoCloseable {
  private static final int DECISIONS_KEPT = 256;

  private final TunerTarget target;
  private final long intervalNanos;

  /** Guards {@code search} and {@code decisions}, and writes to {@code closed}. */
  private final Object lock = new Object();

  private final Deque<Decision> decisions = new ArrayDeque<>();
  private final TunerSearch search;
  private final Thread thread;
  private volatile boolean closed;

  private Tuner(String name, TunerTarget target, Builder settings) {
    this.target = target;
    intervalNanos = settings.intervalNanos;
    search = new TunerSearch(target, settings.min, settings.max, System.nanoTime(), this::record);
    // A green thread would tick only when a loop had nothing better to do, and see too little.
    thread =
        Thread.ofPlatform()
            .name("lazyloop-tuner-" + name)
            .daemon()
            .inheritInheritableThreadLocals(false)
            .unstarted(this::run);
  }

  /**
   * Describes a tuner.
   *
   * @param min the least concurrency that it may set, at least 1
   * @param max the most
   * @return a builder
   */
  public static Builder between(int min, int max) {
    if (min < 1 || max < min) {
      throw new IllegalArgumentException(
          "a tuner's bounds need 1 <= min <= max, not " + min + " and " + max);
    }
    return new Builder(min, max);
  }

  /** {@return the last 256 decisions, oldest first} */
  public List<Decision> decisions() {
    synchronized (lock) {
      return List.copyOf(decisions);
    }
  }

  /** Stops tuning, and leaves the target with the settings last decided on. */
  @Override
  public void close() {
    synchronized (lock) {
      if (!closed) {
        closed = true;
        search.finish();
      }
    }
    LockSupport.unpark(thread);
  }

  private void run() {
    while (!closed && !target.isClosed() && !Thread.currentThread().isInterrupted()) {
      LockSupport.parkNanos(this, intervalNanos);
      synchronized (lock) {
        if (!closed) {
          search.tick(System.nanoTime());
        }
      }
    }
    close();
  }

  private void record(Decision decision) {
    if (decisions.size() == DECISIONS_KEPT) {
      decisions.removeFirst();
    }
    decisions.addLast(decision);
  }

  /** What a decision changed. */
  public enum Setting {
    /** A lane's limit, or a pool's number of workers. */
    CONCURRENCY,
    /** A lane's queue capacity, or a pool's for each worker. */
    CAPACITY,
    /** A lane's cumulative quota in percent: that of low, or of low and medium together. */
    QUOTA
  }

  /**
   * A change that the tuner has made to stay.
   *
   * @param at the time since the tuner started
   * @param setting what changed
   * @param from its old value
   * @param to its new value
   * @param completedPerSecond the throughput on which the decision rests
   * @param reason why, in words
   */
  public record Decision(
      Duration at, Setting setting, int from, int to, double completedPerSecond, String reason) {}

  /** The settings of a tuner that is yet to start. */
  public static final class Builder {
    private final int min;
    private final int max;
    private int maxQueue;
    private @Nullable Quotas maxQuotas;
    private long intervalNanos = TimeUnit.MILLISECONDS.toNanos(100);

    private Builder(int min, int max) {
      this.min = min;
      this.max = max;
    }

    /**
     * Lets the tuner grow the queue. By default it is left alone.
     *
     * @param capacity the most that a lane's queue, or each of a pool's, may grow to
     * @return this builder
     */
    public Builder queueUpTo(int capacity) {
      maxQueue = Checks.atLeast(0, capacity, "queueUpTo");
      return this;
    }

    /**
     * Lets the tuner grow a lane's quotas. By default they are left alone.
     *
     * @param quotas the largest shares that the low and the medium band may reach
     * @return this builder
     */
    public Builder quotasUpTo(Quotas quotas) {
      maxQuotas = requireNonNull(quotas, "quotas");
      return this;
    }

    /**
     * Sets how often the tuner reads the counts; the default is 100 ms. A measurement lasts as many
     * intervals as it takes to see enough work complete.
     *
     * @param interval at least a millisecond
     * @return this builder
     */
    public Builder interval(Duration interval) {
      if (interval.compareTo(Duration.ofMillis(1)) < 0) {
        throw new IllegalArgumentException("interval must be at least 1 ms, not " + interval);
      }
      intervalNanos = TimeUnit.NANOSECONDS.convert(interval);
      return this;
    }

    /**
     * Starts tuning a lane's limit.
     *
     * @param lane the lane
     * @return the running tuner
     */
    public Tuner start(Lane lane) {
      return start(lane.name(), new TunedLane(lane, maxQueue, maxQuotas));
    }

    /**
     * Starts tuning a pool's number of workers.
     *
     * @param pool the pool
     * @return the running tuner
     */
    public Tuner start(OffloadPool pool) {
      if (max > OffloadPool.MAX_WORKERS) {
        throw new IllegalArgumentException(
            "a pool has at most " + OffloadPool.MAX_WORKERS + " workers, not " + max);
      }
      return start(pool.stats().name(), new TunedPool(pool, pool::isClosed, maxQueue));
    }

    private Tuner start(String name, TunerTarget target) {
      Tuner tuner = new Tuner(name, target, this);
      tuner.thread.start();
      return tuner;
    }
  }
}
