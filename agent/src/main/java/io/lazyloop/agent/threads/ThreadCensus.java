package io.lazyloop.agent.threads;

import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.LongAdder;

/** What the {@code threads} option made of each thread that was started. Counting takes no lock. */
public final class ThreadCensus {
  /** Why a thread stayed on the platform. */
  public enum Reason {
    SUBCLASS("a subclass of Thread, with -subclasses"),
    NATIVE_LOOP("an event loop of Netty, beside a native transport"),
    OWN_CARRIER("a carrier of Micronaut's own scheduler"),
    FORK_JOIN("a fork-join worker"),
    JVM("the JVM's or lazyloop's own"),
    LARGE_STACK("asked for a large stack"),
    NOT_SELECTED("created by code that is not selected");

    private final String description;

    Reason(String description) {
      this.description = description;
    }

    public String description() {
      return description;
    }
  }

  // Both are written by any thread that starts another.
  private static final LongAdder GREEN = new LongAdder();
  private static final AtomicLongArray STAYED = new AtomicLongArray(Reason.values().length);

  private ThreadCensus() {}

  public static void countGreen() {
    GREEN.increment();
  }

  @SuppressWarnings("EnumOrdinal")
  public static void countStayed(Reason reason) {
    STAYED.incrementAndGet(reason.ordinal());
  }

  /** The threads that were started as green threads in place of platform threads. */
  public static long green() {
    return GREEN.sum();
  }

  /** The platform threads that were started while the option was on. */
  @SuppressWarnings("EnumOrdinal")
  public static Map<Reason, Long> stayed() {
    Map<Reason, Long> counts = new EnumMap<>(Reason.class);
    for (Reason reason : Reason.values()) {
      counts.put(reason, STAYED.get(reason.ordinal()));
    }
    return counts;
  }
}
