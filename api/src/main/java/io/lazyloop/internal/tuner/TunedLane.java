package io.lazyloop.internal.tuner;

import io.lazyloop.Lane;
import io.lazyloop.LaneStats;
import io.lazyloop.Priority;
import io.lazyloop.Quotas;
import io.lazyloop.internal.Load;
import io.lazyloop.internal.lane.LaneCore;
import org.jspecify.annotations.Nullable;

/** Lets a tuner read and change a lane. Only the tuner's thread calls it. */
public final class TunedLane implements TunerTarget {
  private final Lane lane;
  private final LaneCore core;
  private final @Nullable Priority goal;
  private final int maxCapacity;
  private final @Nullable Quotas maxQuotas;

  /** The counts when a quota was last grown. */
  private LaneStats atLastGrowth;

  public TunedLane(
      Lane lane,
      LaneCore core,
      @Nullable Priority goal,
      int maxCapacity,
      @Nullable Quotas maxQuotas) {
    this.lane = lane;
    this.core = core;
    this.goal = goal;
    this.maxCapacity = maxCapacity;
    this.maxQuotas = maxQuotas;
    atLastGrowth = lane.stats();
  }

  @Override
  public Load counts() {
    return core.load(goal);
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
    Growth growth = Growth.doubling(lane.stats().queueCapacity(), maxCapacity);
    if (growth != null) {
      lane.setQueueCapacity(growth.to());
    }
    return growth;
  }

  /** The growth is in cumulative percent: of low, or of low and medium together. */
  @Override
  public @Nullable Growth growQuota() {
    if (maxQuotas == null) {
      return null;
    }
    LaneStats now = lane.stats();
    long metLow = now.lowQuotaPosts() - atLastGrowth.lowQuotaPosts();
    long metMedium = now.mediumQuotaPosts() - atLastGrowth.mediumQuotaPosts();
    int low = now.quotas().low();
    int lowAndMedium = 100 - now.quotas().high();
    Growth ofLow = metLow == 0 ? null : Growth.doubling(low, maxQuotas.low());
    Growth ofBoth = metMedium == 0 ? null : Growth.doubling(lowAndMedium, 100 - maxQuotas.high());
    Growth growth = ofBoth;
    if (ofLow != null && (ofBoth == null || metLow >= metMedium)) {
      growth = ofLow;
      low = ofLow.to();
      lowAndMedium = Math.max(low, lowAndMedium);
    } else if (ofBoth != null) {
      lowAndMedium = ofBoth.to();
    }
    if (growth != null) {
      atLastGrowth = now;
      lane.setQuotas(new Quotas(low, lowAndMedium - low, 100 - lowAndMedium));
    }
    return growth;
  }

  @Override
  public boolean isClosed() {
    return lane.isTerminated();
  }
}
