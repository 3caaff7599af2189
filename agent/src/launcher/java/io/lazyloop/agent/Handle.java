package io.lazyloop.agent;

import java.util.Collections;
import java.util.Map;

/**
 * Where an application's own copy of the library finds the running runtime. Not for applications.
 */
public final class Handle {
  /** Written once, before the application starts. */
  private static volatile Map<?, ?> entries = Collections.emptyMap();

  private Handle() {}

  static void publish(Map<?, ?> running) {
    entries = running;
  }

  /** The runtime's entries, or none if it does not run or speaks another version. */
  public static Map<?, ?> forVersion(int version) {
    return Integer.valueOf(version).equals(entries.get("version"))
        ? entries
        : Collections.emptyMap();
  }
}
