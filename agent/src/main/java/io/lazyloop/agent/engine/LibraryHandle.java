package io.lazyloop.agent.engine;

import io.lazyloop.agent.diagnostics.Libraries;
import io.lazyloop.agent.jdk.ThreadAccess;
import io.lazyloop.agent.jdk.ThreadInternals;
import io.lazyloop.internal.io.Io;
import io.lazyloop.internal.link.AgentLink;
import io.lazyloop.internal.loop.Carrier;
import io.lazyloop.internal.loop.GreenThread;
import io.lazyloop.internal.loop.Scheduler;
import io.lazyloop.internal.loop.Submissions;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import java.util.function.LongSupplier;
import java.util.function.ObjIntConsumer;
import java.util.function.Supplier;

/**
 * The agent's side of {@link AgentLink}, which documents each entry. One object serves most, each
 * through another interface, because lambdas would cost start-up time.
 */
final class LibraryHandle
    implements IntSupplier,
        LongSupplier,
        Runnable,
        ObjIntConsumer<Thread>,
        Supplier<Map<String, String>>,
        Consumer<Supplier<Map<String, String>>> {
  private static final class Delay implements LongSupplier {
    @Override
    public long getAsLong() {
      Carrier carrier = Carrier.current();
      GreenThread thread = carrier == null ? null : carrier.mounted();
      return thread == null ? 0 : thread.delayNanos();
    }
  }

  private LibraryHandle() {}

  static Map<String, Object> entries(Scheduler scheduler) {
    LibraryHandle handle = new LibraryHandle();
    return Map.of(
        "version",
        AgentLink.VERSION,
        "loops",
        scheduler.loopCount(),
        "backend",
        Io.backend().optionName(),
        "currentLoop",
        handle,
        "sliceNanos",
        handle,
        "delayNanos",
        new Delay(),
        "resetThread",
        handle,
        "runtimeStats",
        handle,
        "publish",
        handle,
        "startOn",
        handle);
  }

  @Override
  public int getAsInt() {
    Carrier carrier = Carrier.current();
    return carrier == null ? -1 : carrier.loop().index();
  }

  @Override
  public long getAsLong() {
    Carrier carrier = Carrier.current();
    return carrier == null ? 0 : carrier.sliceNanos();
  }

  @Override
  public void run() {
    if (ThreadAccess.isVirtual(Thread.currentThread())) {
      ThreadInternals.clearThreadLocals();
    }
  }

  @Override
  public Map<String, String> get() {
    return Libraries.runtimeStats();
  }

  @Override
  public void accept(Supplier<Map<String, String>> library) {
    Libraries.add(library);
  }

  @Override
  public void accept(Thread thread, int loop) {
    Submissions.startOn(thread, loop);
  }
}
