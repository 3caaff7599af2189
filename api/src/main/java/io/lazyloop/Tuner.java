package io.lazyloop;

import static java.util.Objects.requireNonNull;

import io.lazyloop.internal.Checks;
import io.lazyloop.internal.Threads;
import io.lazyloop.internal.tuner.TunedLane;
import io.lazyloop.internal.tuner.TunerControl;
import io.lazyloop.internal.tuner.TunerTarget;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Finds the concurrency at which a lane, a group or an offload pool completes the most work, within
 * the bounds that it is given, and protects whatever that work calls.
 *
 * <p>When work slows down or fails, it cuts the concurrency at once. It takes the cut back if load
 * proves not to be the cause, and otherwise keeps looking for the backend's recovery.
 *
 * <p>At other times it adds concurrency while throughput rises. Failing that, it grows the queue or
 * a quota if that is the constraint, and if not it takes concurrency away. Such a change is first
 * tried in turns with the old setting, and is kept only if the difference stands out from the
 * noise. So a tuned limit moves about even when nothing is decided, though never out of bounds.
 *
 * <p>A tuner has one daemon thread, which ends when the tuner, or its lane or pool, is closed.
 */
public final class Tuner implements AutoCloseable {
  private static final int DECISIONS_KEPT = 256;

  /**
   * What a tuner governs. Two tuners on the same work would each take the other's probes for
   * changes of the backend. That holds for a lane and its group too.
   */
  private record Claim(String kind, String name, Object target, @Nullable Object group) {}

  /** Guarded by itself. A claim lasts no longer than its tuner's thread, which holds the target. */
  private static final List<Claim> CLAIMS = new ArrayList<>();

  private final Claim claim;

  /** Guards itself, {@code control}, and writes to {@code closed}. */
  private final Deque<Decision> decisions = new ArrayDeque<>();

  private final TunerControl control;
  private final Thread thread;
  private volatile boolean closed;

  private Tuner(Claim claim, TunerTarget target, BooleanSupplier ended, Builder settings) {
    this.claim = claim;
    control =
        new TunerControl(target, settings.min, settings.max, settings.intervalNanos, this::record);
    // A green thread would tick only when a loop had nothing better to do, and see too little.
    thread = Threads.daemons("lazyloop-tuner-" + claim.name).newThread(() -> run(ended));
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
    synchronized (decisions) {
      return List.copyOf(decisions);
    }
  }

  /** Stops tuning, and leaves the target with the settings last decided on. */
  @Override
  public void close() {
    synchronized (decisions) {
      if (!closed) {
        closed = true;
        control.finish();
        synchronized (CLAIMS) {
          CLAIMS.remove(claim);
        }
      }
    }
    LockSupport.unpark(thread);
  }

  private void run(BooleanSupplier targetEnded) {
    long start = System.nanoTime();
    try (this) {
      while (!closed && !targetEnded.getAsBoolean() && !thread.isInterrupted()) {
        long pause;
        synchronized (decisions) {
          pause = closed ? 0 : control.tick(System.nanoTime() - start);
        }
        LockSupport.parkNanos(this, pause);
      }
    }
  }

  private void record(Decision decision) {
    if (decisions.size() == DECISIONS_KEPT) {
      decisions.removeFirst();
    }
    decisions.addLast(decision);
  }

  /** What a decision changed. */
  public enum Setting {
    /** A lane's or a group's limit, or a pool's number of workers. */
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
    private @Nullable Priority goal;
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
     * Has the search count only one band's completions, as when the other bands prepare work that
     * this one finishes. Latency and failures are still watched in all bands.
     *
     * @param band the band of a lane, or of all a group's lanes
     * @return this builder
     */
    public Builder goal(Priority band) {
      goal = requireNonNull(band, "band");
      return this;
    }

    /**
     * Sets the shortest measurement; the default is 100 ms. A measurement lasts longer if it takes
     * that to see enough work complete. While work runs, the tuner looks for failures ten times in
     * an interval.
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
     * @throws IllegalStateException if the lane or its group has a tuner
     */
    public Tuner start(Lane lane) {
      var claim = new Claim("lane", lane.name(), lane.core, lane.core.dispatcher);
      return start(claim, new TunedLane(lane.core, goal, maxQueue, maxQuotas), lane::isTerminated);
    }

    /**
     * Starts tuning a group's limit. A group is never closed, so close the tuner when done.
     *
     * @param group the group
     * @return the running tuner
     * @throws IllegalStateException if the group or one of its lanes has a tuner
     */
    public Tuner start(LaneGroup group) {
      if (maxQueue > 0 || maxQuotas != null) {
        throw new IllegalArgumentException(
            "a group has no queue of its own, so queueUpTo and quotasUpTo do not apply");
      }
      var claim = new Claim("group", group.stats().name(), group.dispatcher, null);
      return start(claim, new TunerTarget.OfGroup(group.dispatcher, goal), () -> false);
    }

    /**
     * Starts tuning a pool's number of workers.
     *
     * @param pool the pool
     * @return the running tuner
     * @throws IllegalStateException if the pool has a tuner
     */
    public Tuner start(OffloadPool pool) {
      if (goal != null) {
        throw new IllegalArgumentException("a pool has no bands, so goal does not apply");
      }
      if (max > OffloadPool.MAX_WORKERS) {
        throw new IllegalArgumentException(
            "a pool has at most " + OffloadPool.MAX_WORKERS + " workers, not " + max);
      }
      var claim = new Claim("pool", pool.stats().name(), pool, null);
      return start(claim, new TunerTarget.OfPool(pool, maxQueue), pool::isClosed);
    }

    private Tuner start(Claim claim, TunerTarget target, BooleanSupplier ended) {
      String what = claim.kind + " " + claim.name;
      synchronized (CLAIMS) {
        for (Claim other : CLAIMS) {
          if (claim.target.equals(other.target)) {
            throw new IllegalStateException(what + " already has a tuner; close that first");
          }
          if (claim.target.equals(other.group) || other.target.equals(claim.group)) {
            throw new IllegalStateException(
                "%s shares its work with %s %s, which has a tuner"
                    .formatted(what, other.kind, other.name));
          }
        }
        Tuner tuner = new Tuner(claim, target, ended, this);
        tuner.thread.start();
        CLAIMS.add(claim);
        return tuner;
      }
    }
  }
}
