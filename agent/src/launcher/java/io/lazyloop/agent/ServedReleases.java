package io.lazyloop.agent;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The feature releases of the JDK on which the agent starts without being asked to try. */
final class ServedReleases {
  private static final int FIRST = 25;

  /** A release is added only once the whole test suite has passed on it. */
  private static final int LAST = 27;

  private ServedReleases() {}

  /** Returns why the agent stays out of the running release, or null if it may start. */
  static @Nullable String refusal(Map<String, String> options) {
    if (isRunningNewer()) {
      return "try".equals(options.get(Option.NEWER_JDK.key))
          ? null
          : mismatch() + " (" + Option.NEWER_JDK.key + "=try lets the self-test decide)";
    }
    return isRunningOlder() ? mismatch() : null;
  }

  static boolean isRunningOlder() {
    return running() < FIRST;
  }

  static boolean isRunningNewer() {
    return running() > LAST;
  }

  static String mismatch() {
    return "it needs JDK " + FIRST + " to " + LAST + ", and this is " + running();
  }

  /** Java 8 calls itself 1.8. */
  private static int running() {
    String version = System.getProperty("java.specification.version");
    return Integer.parseInt(version.startsWith("1.") ? version.substring(2) : version);
  }
}
