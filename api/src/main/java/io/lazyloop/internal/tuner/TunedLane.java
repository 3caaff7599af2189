package io.lazyloop.internal.tuner;

import io.lazyloop.LaneStats;
import io.lazyloop.Priority;
import io.lazyloop.Quotas;
import io.lazyloop.internal.Load;
import io.lazyloop.internal.lane.LaneCore;
import org.jspecify.annotations.Nullable;

/** Lets a tuner read and change a lane. */
public final class TunedLane implements TunerTarget {
  private final LaneCore lane;
  private final @Nullable Priority goal;
  private final int maxCapacity;
  private final @Nullable Quotas maxQuotas;

  /** The counts when a quota was last grown. */
  private LaneStats atLastGrowth;

  public TunedLane(
      LaneCore lane, @Nullable Priority goal, int maxCapacity, @Nullable Quotas maxQuotas) {
    this.lane = lane;
    this.goal = goal;
    this.maxCapacity = maxCapacity;
    this.maxQuotas = maxQuotas;
    atLastGrowth = lane.stats();
  }

  @Override
  public Load counts() {
    return lane.load(goal);
  }

  @Override
  public int concurrency() {
    return lane.stats().limit();
  }

  @Override
  public void setConcurrency(int concurrency) {
    lane.setLimit(concurrency);
  }

  @Override
  public @Nullable Growth growCapacity() {
    return Growth.doubling(lane.stats().queueCapacity(), maxCapacity, lane::setQueueCapacity);
  }

  /** Grows the one that was met most, in cumulative percent: of low, or of low and medium. */
  @Override
  public @Nullable Growth growQuota() {
    LaneStats now = lane.stats();
    Quotas most = maxQuotas == null ? now.quotas() : maxQuotas;
    int low = now.quotas().low();
    int both = 100 - now.quotas().high();
    long metLow = low < most.low() ? now.lowQuotaPosts() - atLastGrowth.lowQuotaPosts() : 0;
    long metBoth =
        both < 100 - most.high() ? now.mediumQuotaPosts() - atLastGrowth.mediumQuotaPosts() : 0;
    if (metLow == 0 && metBoth == 0) {
      return null;
    }
    atLastGrowth = now;
    return metLow >= metBoth
        ? Growth.doubling(low, most.low(), to -> setQuotas(to, Math.max(to, both)))
        : Growth.doubling(both, 100 - most.high(), to -> setQuotas(low, to));
  }

  private void setQuotas(int low, int lowAndMedium) {
    lane.setQuotas(new Quotas(low, lowAndMedium - low, 100 - lowAndMedium));
  }
}
