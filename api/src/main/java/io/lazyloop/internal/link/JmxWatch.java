package io.lazyloop.internal.link;

import io.lazyloop.internal.Alarm;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the library's MXBean registered while there is something to show, where no agent does.
 *
 * <p>It never makes the platform MBean server. That takes long, and starts {@code
 * java.util.logging} before the application can choose its log manager. The JDK announces no new
 * server, so this looks for one every second. The class names no type of {@code java.management},
 * which a linked runtime may lack.
 */
final class JmxWatch {
  private static final long LOOK_NANOS = 1_000_000_000;

  private static final @Nullable Alarm ALARM =
      !AgentLink.present() && ModuleLayer.boot().findModule("java.management").isPresent()
          ? Alarm.weak(JmxWatch::look)
          : null;

  private JmxWatch() {}

  /** Called after a member has joined a registry. */
  static void memberAdded() {
    if (ALARM != null) {
      ALARM.ensureSet(LOOK_NANOS);
    }
  }

  private static synchronized long look() {
    if (Registry.hasMembers()) {
      LibraryBean.register();
      return LOOK_NANOS;
    }
    LibraryBean.unregister();
    return Alarm.NEVER;
  }
}
