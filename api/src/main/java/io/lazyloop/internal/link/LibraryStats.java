package io.lazyloop.internal.link;

import io.lazyloop.LaneStats;
import io.lazyloop.OffloadPool;
import java.util.List;
import java.util.Map;

/** The lanes and pools of one copy of the library, as the agent reads them. */
public record LibraryStats(List<LaneStats> lanes, List<OffloadPool.Stats> pools) {
  /** Reads what any copy's {@link Registry#SOURCE} gave. */
  public static LibraryStats from(Map<String, String> pairs) {
    return FlatRecords.read(Registry.PREFIX, LibraryStats.class, pairs);
  }
}
