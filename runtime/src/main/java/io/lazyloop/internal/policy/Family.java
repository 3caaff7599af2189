package io.lazyloop.internal.policy;

import static io.lazyloop.internal.policy.Tuning.BATCH_CHILDREN;

import java.util.concurrent.atomic.AtomicInteger;

/**
 * The threads that one thread has made, as one counter: how many in a row have computed. Any
 * carrier and the watchdog write it. While the children are quick it is 0, and only read.
 */
public final class Family {
  private final AtomicInteger computed = new AtomicInteger();

  boolean isQuick() {
    return computed.get() == 0;
  }

  boolean isBatch() {
    return computed.get() >= BATCH_CHILDREN;
  }

  /** Counts one more child, unless the family is a batch already. */
  boolean tryCount() {
    for (int seen; (seen = computed.get()) < BATCH_CHILDREN; ) {
      if (computed.compareAndSet(seen, seen + 1)) {
        return true;
      }
    }
    return false;
  }

  /** Takes back a child that was counted in advance. A lost race only spoils a forecast. */
  void uncount() {
    int seen = computed.get();
    computed.compareAndSet(seen, Math.max(0, seen - 1));
  }

  void clear() {
    computed.set(0);
  }
}
