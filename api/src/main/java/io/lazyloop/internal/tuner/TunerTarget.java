package io.lazyloop.internal.tuner;

import io.lazyloop.internal.Load;
import org.jspecify.annotations.Nullable;

/** A lane, a group or a pool, as the tuner sees it. */
public interface TunerTarget {
  record Growth(int from, int to) {
    /** Doubles a setting, up to a bound. Returns null if it is there already. */
    public static @Nullable Growth doubling(int from, int bound) {
      return from >= bound ? null : new Growth(from, Math.clamp(2L * from, 1, bound));
    }
  }

  Load counts();

  int concurrency();

  void setConcurrency(int concurrency);

  /** Lengthens the queue. Returns null if there is none, or the user's bound forbids it. */
  default @Nullable Growth growCapacity() {
    return null;
  }

  /**
   * Raises the quota that posts have met most. Returns null if there is none, or the user's bound
   * forbids it.
   */
  default @Nullable Growth growQuota() {
    return null;
  }

  boolean isClosed();
}
