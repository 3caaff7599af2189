package io.lazyloop.internal.io;

import static java.util.Objects.requireNonNull;

import io.lazyloop.internal.loop.Scheduler;
import org.jspecify.annotations.Nullable;

/**
 * The running scheduler and its backend. The agent writes each field once, before any hook is live.
 */
public final class Io {
  private static @Nullable Scheduler scheduler;
  private static @Nullable JdkIo jdk;
  private static Backend backend = Backend.JDK;

  private Io() {}

  public static void install(Scheduler running, Backend chosen) {
    scheduler = running;
    backend = chosen;
  }

  /**
   * Initialises classes before any hook needs them. On an application's stack, an overflow or a
   * full heap during that would leave a class unusable for good.
   */
  public static void initialize(Class<?>... types) throws ClassNotFoundException {
    for (Class<?> type : types) {
      Class.forName(type.getName(), true, type.getClassLoader());
    }
  }

  /** Sets {@link JdkIo#JDK}, which nothing may have read yet. */
  public static void install(JdkIo internals) throws ClassNotFoundException {
    jdk = internals;
    initialize(JdkIo.class);
  }

  static JdkIo installedJdk() {
    return requireNonNull(jdk);
  }

  public static Scheduler scheduler() {
    return requireNonNull(scheduler);
  }

  public static Backend backend() {
    return backend;
  }
}
