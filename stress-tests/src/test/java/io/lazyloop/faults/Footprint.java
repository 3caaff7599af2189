package io.lazyloop.faults;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.util.List;

/** What a JVM holds while it is at rest. */
record Footprint(long heapBytes, long nativeBytes, List<String> descriptors, List<String> threads) {
  // The JVM keeps what it compiles and links on the way, and queues keep the size they grew to.
  private static final long HEAP_SLACK_BYTES = 2 << 20;
  private static final long NATIVE_SLACK_BYTES = 8 << 20;

  /** The agent starts this one thread when it first lowers a priority, and keeps it. */
  private static final String SPAWNER = "lazyloop-spawner";

  /** Leaves out the threads whose names match. */
  static Footprint measure(String ignoredThreads) throws IOException {
    System.gc();
    long heapBytes =
        ManagementFactory.getMemoryPoolMXBeans().stream()
            .filter(pool -> pool.getType() == MemoryType.HEAP)
            .mapToLong(pool -> pool.getUsage().getUsed())
            .sum();
    return new Footprint(
        heapBytes,
        Linux.mallocBytes(),
        List.copyOf(Linux.descriptors().values()),
        Thread.getAllStackTraces().keySet().stream()
            .map(Thread::getName)
            .filter(name -> !name.matches(ignoredThreads) && !name.equals(SPAWNER))
            .sorted()
            .toList());
  }

  boolean isWithin(Footprint start) {
    return heapBytes <= start.heapBytes + HEAP_SLACK_BYTES
        && nativeBytes <= start.nativeBytes + NATIVE_SLACK_BYTES
        && descriptors.size() <= start.descriptors.size()
        && threads.size() <= start.threads.size();
  }

  String summary() {
    return "heap %,d KB, native %,d KB, %d descriptors, %d threads"
        .formatted(heapBytes >> 10, nativeBytes >> 10, descriptors.size(), threads.size());
  }
}
