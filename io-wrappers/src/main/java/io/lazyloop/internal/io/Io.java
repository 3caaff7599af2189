package io.lazyloop.internal.io;

import static java.util.Objects.requireNonNull;

import io.lazyloop.internal.loop.Scheduler;
import org.jspecify.annotations.Nullable;

/** The running scheduler and its backend. The agent writes both once, before any hook is live. */
public final class Io {
  private static @Nullable Scheduler scheduler;
  private static Backend backend = Backend.JDK;

  private Io() {}

  public static void install(Scheduler running, Backend chosen) {
    scheduler = running;
    backend = chosen;
  }

  public static Scheduler scheduler() {
    return requireNonNull(scheduler);
  }

  public static Backend backend() {
    return backend;
  }
}
