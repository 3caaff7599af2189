package io.lazyloop.agent.diagnostics;

import io.lazyloop.internal.io.Io;
import io.lazyloop.internal.link.RuntimeStats;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.Supplier;

/** The copies of the library in this JVM that have made a lane or a pool. */
public final class Libraries {
  /** Any thread adds. Weak, so that an application's class loader can be collected. */
  private static final Set<Supplier<Map<String, String>>> SOURCES =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

  private Libraries() {}

  public static void add(Supplier<Map<String, String>> source) {
    SOURCES.add(source);
  }

  /** The runtime's counters, for a library's Micrometer binder. */
  public static Map<String, String> runtimeStats() {
    return new RuntimeStats(
            Io.backend().optionName(),
            Readings.loops(),
            Readings.delays(),
            StallSites.ALL.stalls(),
            StallSites.ALL.stalledNanos(),
            Io.relief().incidents.failures())
        .toPairs();
  }

  static List<Supplier<Map<String, String>>> all() {
    return new ArrayList<>(SOURCES);
  }
}
