package io.lazyloop.agent.entry;

import io.lazyloop.agent.engine.Engine;
import java.lang.instrument.Instrumentation;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiFunction;

/** The only class of the engine's module that the class path can reach. It works once. */
public final class Entry implements BiFunction<Map<String, String>, Instrumentation, Map<?, ?>> {
  private static final AtomicBoolean USED = new AtomicBoolean();

  @Override
  public Map<?, ?> apply(Map<String, String> options, Instrumentation instrumentation) {
    if (USED.getAndSet(true)) {
      throw new IllegalStateException("lazyloop has already started");
    }
    return Engine.start(options, instrumentation);
  }
}
