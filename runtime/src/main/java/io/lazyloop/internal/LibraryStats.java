package io.lazyloop.internal;

import io.lazyloop.LaneStats;
import io.lazyloop.OffloadPool;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** The lanes and pools of one copy of the library, on their way to the agent. */
public record LibraryStats(List<LaneStats> lanes, List<OffloadPool.Stats> pools) {
  /** This copy's. The agent holds it weakly, so that an application can be unloaded. */
  public static final Supplier<Map<String, String>> SOURCE = new Source();

  private static final String PREFIX = "library";

  /** Reads what any copy's {@link #SOURCE} gave. */
  public static LibraryStats from(Map<String, String> pairs) {
    return FlatRecords.read(PREFIX, LibraryStats.class, pairs);
  }

  private static final class Source implements Supplier<Map<String, String>> {
    @Override
    public Map<String, String> get() {
      return FlatRecords.write(
          PREFIX, new LibraryStats(Registry.LANES.snapshots(), Registry.POOLS.snapshots()));
    }
  }
}
