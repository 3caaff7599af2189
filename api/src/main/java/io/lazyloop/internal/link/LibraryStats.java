package io.lazyloop.internal.link;

import static java.util.Comparator.comparing;

import io.lazyloop.LaneGroup;
import io.lazyloop.LaneStats;
import io.lazyloop.OffloadPool;
import io.lazyloop.net.ConnectionPool;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** All that one copy of the library lists, or that several do. */
public record LibraryStats(
    List<LaneStats> lanes,
    List<LaneGroup.Stats> groups,
    List<OffloadPool.Stats> pools,
    List<ConnectionPool.Stats> connectionPools) {

  /** Reads what any copy's {@link Registry#SOURCE} gave. */
  public static LibraryStats from(Map<String, String> pairs) {
    return FlatRecords.read(Registry.PREFIX, LibraryStats.class, pairs);
  }

  /** Joins the lists of several copies, and sorts each by name. */
  public static LibraryStats merge(List<LibraryStats> copies) {
    return new LibraryStats(
        merge(copies, LibraryStats::lanes, LaneStats::name),
        merge(copies, LibraryStats::groups, LaneGroup.Stats::name),
        merge(copies, LibraryStats::pools, OffloadPool.Stats::name),
        merge(copies, LibraryStats::connectionPools, ConnectionPool.Stats::name));
  }

  private static <T> List<T> merge(
      List<LibraryStats> copies, Function<LibraryStats, List<T>> kind, Function<T, String> name) {
    return copies.stream().map(kind).flatMap(List::stream).sorted(comparing(name)).toList();
  }
}
