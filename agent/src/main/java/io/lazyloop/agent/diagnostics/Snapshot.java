package io.lazyloop.agent.diagnostics;

import io.lazyloop.LaneGroup;
import io.lazyloop.LaneStats;
import io.lazyloop.OffloadPool;
import io.lazyloop.metrics.CarrierStats;
import io.lazyloop.metrics.DelayHistogram;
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
    DelayHistogram delays,
    CarrierStats carriers,
    List<LaneStats> lanes,
    List<LaneGroup.Stats> groups,
    List<OffloadPool.Stats> pools,
    List<ConnectionPool.Stats> connectionPools,
    List<StallSite> stallSites,
    List<ThreadCount> threadCounts,
    long greenThreads,
    List<PlatformThread> platformThreads,
    long socketOperationsOnLoops,
    long socketOperationsOffLoops) {

  /**
   * A live platform thread that is no carrier.
   *
   * @param conversion the option that would make it green, or why none would
   */
  public record PlatformThread(long id, String name, long cpuNanos, String conversion) {}

  /** The key of the snapshot among the JVM's agent properties. */
  public static final String PREFIX = "lazyloop";

  /** The longest pause between two snapshots that keeps the socket counts going. */
  public static final int MAX_INTERVAL_SECONDS = 10;
}
