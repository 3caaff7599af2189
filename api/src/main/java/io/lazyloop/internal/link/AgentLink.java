package io.lazyloop.internal.link;

import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import java.util.function.LongSupplier;
import java.util.function.ObjIntConsumer;
import java.util.function.Supplier;

/**
 * The library's view of the agent. The agent's classes live in a private loader, and may be of
 * another release, so the two meet in a map of JDK types that the system class loader can reach.
 */
public final class AgentLink {
  /** Raised when an entry changes its meaning. A handle of another version counts as no agent. */
  public static final int VERSION = 1;

  private static final Map<?, ?> HANDLE = find();
  private static final int LOOPS = entry("loops", Runtime.getRuntime().availableProcessors());
  private static final IntSupplier CURRENT_LOOP = entry("currentLoop", () -> -1);
  private static final LongSupplier SLICE_NANOS = entry("sliceNanos", () -> 0);
  private static final LongSupplier DELAY_NANOS = entry("delayNanos", () -> 0);
  private static final Runnable RESET_THREAD = entry("resetThread", () -> {});
  private static final ObjIntConsumer<Thread> START_ON =
      entry("startOn", (thread, loop) -> thread.start());

  private AgentLink() {}

  /** Whether virtual threads run on lazyloop's loops. */
  public static boolean present() {
    return !HANDLE.isEmpty();
  }

  /** The number of loops; without the agent, of processors. */
  public static int loops() {
    return LOOPS;
  }

  /** The index of the loop that runs the caller, or -1 if there is none. */
  public static int currentLoop() {
    return CURRENT_LOOP.getAsInt();
  }

  /** How long the caller has kept its loop since it last waited or yielded; 0 without a loop. */
  public static long sliceNanos() {
    return SLICE_NANOS.getAsLong();
  }

  /**
   * How long the caller's present work had waited for a loop, its time in the poller included; 0
   * without a loop.
   */
  public static long delayNanos() {
    return DELAY_NANOS.getAsLong();
  }

  /** Drops all the calling green thread's thread-locals. Does nothing without the agent. */
  public static void resetThread() {
    RESET_THREAD.run();
  }

  /**
   * Starts a virtual thread at the tail of a loop's queue, from where an idle loop may steal it.
   */
  public static void startOn(Thread thread, int loop) {
    START_ON.accept(thread, loop);
  }

  /** Offers this copy's lanes and pools to the agent's metrics, which hold the source weakly. */
  static void publish(Supplier<Map<String, String>> source) {
    Consumer<Supplier<Map<String, String>>> agent = entry("publish", _ -> {});
    agent.accept(source);
  }

  /** The agent's {@link RuntimeStats} as pairs; none without the agent. */
  static Map<String, String> runtimeStats() {
    Supplier<Map<String, String>> agent = entry("runtimeStats", Map::of);
    return agent.get();
  }

  private static Map<?, ?> find() {
    try {
      Class<?> holder =
          Class.forName("io.lazyloop.agent.Handle", true, ClassLoader.getSystemClassLoader());
      return (Map<?, ?>) holder.getMethod("forVersion", int.class).invoke(null, VERSION);
    } catch (ReflectiveOperationException noAgent) {
      return Map.of();
    }
  }

  @SuppressWarnings("unchecked") // VERSION fixes each entry's type.
  private static <T> T entry(String key, T withoutAgent) {
    Object value = HANDLE.get(key);
    return value == null ? withoutAgent : (T) value;
  }
}
