package io.lazyloop.agent.diagnostics;

import jdk.internal.access.SharedSecrets;
import jdk.internal.logger.LazyLoggers;

/** The agent's logger. */
final class Log {
  /**
   * Of the kind that the JDK's own code uses. {@code System.getLogger} would start {@code
   * java.util.logging} at once, and so fix a manager that the application may yet choose. This one
   * prints as that would by default, until the application has started it.
   */
  static final System.Logger LOGGER = create();

  private Log() {}

  private static System.Logger create() {
    Module base = Object.class.getModule();
    SharedSecrets.getJavaLangAccess()
        .addExports(base, "jdk.internal.logger", Log.class.getModule());
    return LazyLoggers.getLazyLogger("io.lazyloop", base);
  }
}
