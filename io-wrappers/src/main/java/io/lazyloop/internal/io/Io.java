package io.lazyloop.internal.io;

import static java.util.Objects.requireNonNull;

import io.lazyloop.internal.loop.Scheduler;
import io.lazyloop.internal.machine.JvmMachine;
import io.lazyloop.internal.relief.ReliefService;
import org.jspecify.annotations.Nullable;

/**
 * The running scheduler and its backend. The agent writes each field once, before any hook is live.
 */
public final class Io {
  private static @Nullable ReliefService relief;
  private static @Nullable JvmMachine machine;
  private static @Nullable JdkIo jdk;
  private static Backend backend = Backend.JDK;

  private Io() {}

  public static void install(ReliefService running, JvmMachine real, Backend chosen) {
    relief = running;
    machine = real;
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
    return relief().scheduler;
  }

  public static ReliefService relief() {
    return requireNonNull(relief);
  }

  public static JvmMachine machine() {
    return requireNonNull(machine);
  }

  public static Backend backend() {
    return backend;
  }
}
