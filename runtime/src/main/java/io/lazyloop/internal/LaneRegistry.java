package io.lazyloop.internal;

import io.lazyloop.LaneStats;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.Supplier;

/** The lanes that have neither terminated nor been collected, for metrics. */
public final class LaneRegistry {
  /** Guarded by itself. Lanes take this lock inside their own, so none is called under it. */
  private static final Set<Supplier<LaneStats>> LANES =
      Collections.newSetFromMap(new WeakHashMap<>());

  private LaneRegistry() {}

  /** Lists a lane for as long as something else keeps the supplier alive. */
  public static void add(Supplier<LaneStats> lane) {
    synchronized (LANES) {
      LANES.add(lane);
    }
  }

  /** Stops listing a lane. */
  public static void remove(Supplier<LaneStats> lane) {
    synchronized (LANES) {
      LANES.remove(lane);
    }
  }

  /** A snapshot of each live lane, by name. Names need not be unique. */
  public static List<LaneStats> snapshots() {
    List<Supplier<LaneStats>> lanes;
    synchronized (LANES) {
      lanes = List.copyOf(LANES);
    }
    return lanes.stream().map(Supplier::get).sorted(Comparator.comparing(LaneStats::name)).toList();
  }
}
