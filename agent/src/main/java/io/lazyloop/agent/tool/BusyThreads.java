package io.lazyloop.agent.tool;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.toMap;

import io.lazyloop.agent.conversion.ConversionAdvice;
import io.lazyloop.agent.diagnostics.Snapshot.PlatformThread;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Platform threads that used a CPU in an interval. Those whose names differ only in the last number
 * count together, since each of a pool's many workers may use little.
 */
record BusyThreads(String name, int count, long cpuNanos, String conversion) {
  /** The busiest come first. A thread that began in the interval counts with all its time. */
  static List<BusyThreads> between(List<PlatformThread> before, List<PlatformThread> after) {
    Map<Long, Long> old =
        before.stream().collect(toMap(PlatformThread::id, PlatformThread::cpuNanos));
    Map<List<String>, BusyThreads> families = new LinkedHashMap<>();
    for (PlatformThread thread : after) {
      long cpuNanos = thread.cpuNanos() - old.getOrDefault(thread.id(), 0L);
      if (cpuNanos > 0) {
        families.merge(
            List.of(familyOf(thread.name()), thread.conversion()),
            new BusyThreads(thread.name(), 1, cpuNanos, thread.conversion()),
            BusyThreads::plus);
      }
    }
    return families.values().stream()
        .sorted(comparingLong(BusyThreads::cpuNanos).reversed())
        .toList();
  }

  boolean isNativeLoop() {
    return conversion.equals(ConversionAdvice.NATIVE_LOOP);
  }

  private BusyThreads plus(BusyThreads one) {
    return new BusyThreads(familyOf(one.name), count + 1, cpuNanos + one.cpuNanos, conversion);
  }

  private static String familyOf(String name) {
    return name.replaceFirst("[0-9]+(?=[^0-9]*$)", "*");
  }
}
