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

  private final WatchState state = new WatchState();

  private JmxWatch() {}

  /** Called after a member has joined a registry. */
  static void memberAdded() {
    if (NEEDED && INSTANCE.state.tryStart()) {
      try {
        Lazy.CHORE.start();
      } catch (OutOfMemoryError noThread) {
        // The member must work without metrics. The next one tries again.
        INSTANCE.state.abandon();
      }
    }
  }

  @Override
  public boolean getAsBoolean() {
    if (Registry.hasMembers()) {
      LibraryBean.register();
      return true;
    }
    LibraryBean.unregister();
    return !state.tryStop(Registry::hasMembers);
  }

  /** Keeps the timer's classes from being loaded under the agent. */
  private static final class Lazy {
    static final Chore CHORE = new Chore(INSTANCE);
  }
}
