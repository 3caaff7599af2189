package io.lazyloop.agent.entry;

import io.lazyloop.agent.engine.Engine;
import java.lang.instrument.Instrumentation;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** The only class of the engine's module that the class path can reach. It works once. */
public final class Entry implements BiFunction<Map<String, String>, Instrumentation, Map<?, ?>> {
  /**
   * The loader that defined this module, set by the thread that starts the engine. It is kept
   * because JDK 26 can crash if a class is unloaded while its flight recorder starts.
   */
  private static final AtomicReference<@Nullable ClassLoader> DEFINER = new AtomicReference<>();

  private final ClassLoader definer;

  public Entry(ClassLoader definer) {
    this.definer = definer;
  }

  @Override
  public Map<?, ?> apply(Map<String, String> options, Instrumentation instrumentation) {
    if (!DEFINER.compareAndSet(null, definer)) {
      throw new IllegalStateException("lazyloop has already started");
    }
    return Engine.start(options, instrumentation);
  }
}
