package io.lazyloop.net;

import java.util.concurrent.atomic.LongAdder;

/** The totals that {@link ConnectionPool.Stats} describes. The pool's callers write them. */
final class PoolCounts {
  final LongAdder succeeded = new LongAdder();
  final LongAdder failed = new LongAdder();
  final LongAdder exhausted = new LongAdder();

  /** Callers that hold a permit. The semaphore cannot tell, because closing adds a permit. */
  final LongAdder running = new LongAdder();
}
