package io.lazyloop.internal.tuner;

import io.lazyloop.OffloadPool;
import io.lazyloop.Priority;
import io.lazyloop.internal.Load;
import io.lazyloop.internal.lane.Dispatcher;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** A lane, a group or a pool, as the tuner sees it. Only the tuner's thread calls it. */
public interface TunerTarget {
  record Growth(int from, int to) {
    /** Doubles a setting, up to a bound. Returns null if it is there already. */
    public static @Nullable Growth doubling(int from, int bound, IntConsumer setter) {
      if (from >= bound) {
        return null;
      }
      var growth = new Growth(from, Math.clamp(2L * from, 1, bound));
      setter.accept(growth.to);
      return growth;
    }
  }

  Load counts();

  int concurrency();

  void setConcurrency(int concurrency);

  /** Lengthens the queue. Returns null if there is none, or the user's bound forbids it. */
  default @Nullable Growth growCapacity() {
    return null;
  }

  /** Raises a quota that posts have met. Returns null as {@link #growCapacity} does. */
  default @Nullable Growth growQuota() {
    return null;
  }

  /**
   * A group's queues are its lanes', and are left alone.
   *
   * @param goal the band whose completions count, or null for all
   */
  record OfGroup(Dispatcher group, @Nullable Priority goal) implements TunerTarget {
    @Override
    public Load counts() {
      return group.load(goal);
    }

    @Override
    public int concurrency() {
      return group.stats().limit();
    }

    @Override
    public void setConcurrency(int concurrency) {
      group.setLimit(concurrency);
    }
  }

  record OfPool(OffloadPool pool, int maxQueuePerWorker) implements TunerTarget {
    @Override
    public Load counts() {
      OffloadPool.Stats now = pool.stats();
      long done = now.succeeded();
      return new Load(
          now.running(), done, done, now.failed(), now.fullPosts(), 0, now.emptyPolls());
    }

    @Override
    public int concurrency() {
      return pool.stats().workers();
    }

    @Override
    public void setConcurrency(int concurrency) {
      pool.resize(concurrency, pool.stats().queuePerWorker());
    }

    @Override
    public @Nullable Growth growCapacity() {
      int places = pool.stats().queuePerWorker();
      return Growth.doubling(places, maxQueuePerWorker, to -> pool.resize(concurrency(), to));
    }
  }
}
