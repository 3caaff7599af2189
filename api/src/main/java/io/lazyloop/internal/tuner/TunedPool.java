package io.lazyloop.internal.tuner;

import io.lazyloop.OffloadPool;
import io.lazyloop.internal.Load;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Lets a tuner read and change an offload pool. */
public record TunedPool(OffloadPool pool, BooleanSupplier closed, int maxQueuePerWorker)
    implements TunerTarget {
  @Override
  public Load counts() {
    OffloadPool.Stats now = pool.stats();
    return new Load(
        now.running(),
        now.succeeded(),
        now.succeeded(),
        now.failed(),
        now.fullPosts(),
        0,
        now.emptyPolls());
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
    OffloadPool.Stats now = pool.stats();
    Growth growth = Growth.doubling(now.queuePerWorker(), maxQueuePerWorker);
    if (growth != null) {
      pool.resize(now.workers(), growth.to());
    }
    return growth;
  }

  @Override
  public boolean isClosed() {
    return closed.getAsBoolean();
  }
}
