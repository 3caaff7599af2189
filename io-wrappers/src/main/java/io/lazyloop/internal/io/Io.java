package io.lazyloop.internal.io;

import static java.util.Objects.requireNonNull;

import io.lazyloop.internal.loop.Completion;
import io.lazyloop.internal.loop.Scheduler;
import io.lazyloop.internal.loop.Stall;
import java.util.List;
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

  /**
   * Links what the hooks and the loops will need. On an application's stack, an overflow or a full
   * heap would leave a class unusable for good.
   */
  public static void loadClasses() throws ClassNotFoundException {
    for (Class<?> type :
        List.of(
            Stall.class,
            Completion.class,
            Waits.class,
            Descriptor.class,
            Readiness.class,
            Raw.class,
            ChannelUsers.class,
            FileKind.class,
            FileOp.class,
            FileOp.Kind.class,
            Offload.Pool.class,
            Uuids.class,
            PendingSend.class)) {
      Class.forName(type.getName(), true, type.getClassLoader());
    }
  }

  public static Scheduler scheduler() {
    return requireNonNull(scheduler);
  }

  public static Backend backend() {
    return backend;
  }
}
