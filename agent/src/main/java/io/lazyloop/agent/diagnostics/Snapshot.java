package io.lazyloop.agent.diagnostics;

import io.lazyloop.LaneGroup;
import io.lazyloop.LaneStats;
import io.lazyloop.OffloadPool;
import io.lazyloop.metrics.CarrierStats;
import io.lazyloop.metrics.LoopStats;
import io.lazyloop.metrics.StallSite;
import io.lazyloop.metrics.ThreadCount;
import io.lazyloop.net.ConnectionPool;
import java.util.List;

/**
 * All that {@code top} learns of a JVM at one time. The socket counts grow only while it watches.
 */
public record Snapshot(
    String backend,
    List<LoopStats> loops,
    CarrierStats carriers,
    List<LaneStats> lanes,
    List<LaneGroup.Stats> groups,
    List<OffloadPool.Stats> pools,
    List<ConnectionPool.Stats> connectionPools,
    List<StallSite> stallSites,
    List<ThreadCount> threadCounts,
    long socketOperationsOnLoops,
    long socketOperationsOffLoops) {

  /** The key of the snapshot among the JVM's agent properties. */
  public static final String PREFIX = "lazyloop";

  /** The longest pause between two snapshots that keeps the socket counts going. */
  public static final int MAX_INTERVAL_SECONDS = 10;
}
