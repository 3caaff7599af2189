package io.lazyloop.internal.link;

import java.util.function.BooleanSupplier;

/**
 * Keeps the library's MXBean registered while there is something to show, where no agent does.
 *
 * <p>It never makes the platform MBean server. That takes long, and starts {@code
 * java.util.logging} before the application can choose its log manager. The JDK announces no new
 * server, so this looks for one every second. The class names no type of {@code java.management},
 * which a linked runtime may lack.
 */
final class JmxWatch implements BooleanSupplier {
  private static final boolean NEEDED =
      !AgentLink.present() && ModuleLayer.boot().findModule("java.management").isPresent();

  private static final JmxWatch INSTANCE = new JmxWatch();

  /** Whether the task is due to run again. Guarded by this object's monitor. */
  private boolean watching;

  private JmxWatch() {}

  /** Called after a member has joined a registry. */
  static void memberAdded() {
    if (NEEDED) {
      INSTANCE.ensureWatching();
    }
  }

  private synchronized void ensureWatching() {
    try {
      if (!watching) {
        Lazy.TASK.start();
        watching = true;
      }
    } catch (OutOfMemoryError noThread) {
      // The member must work without metrics. The next one tries again.
    }
  }

  @Override
  public boolean getAsBoolean() {
    if (Registry.hasMembers()) {
      LibraryBean.register();
      return true;
    }
    LibraryBean.unregister();
    synchronized (this) {
      // A member that has joined since the look above found the flag set, and started nothing.
      watching = Registry.hasMembers();
      return watching;
    }
  }

  /** Keeps the timer's classes from being loaded under the agent. */
  private static final class Lazy {
    static final PeriodicTask TASK = new PeriodicTask(INSTANCE);
  }
}
