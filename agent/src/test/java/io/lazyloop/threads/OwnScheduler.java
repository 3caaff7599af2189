package io.lazyloop.threads;

import java.lang.reflect.Constructor;
import java.util.concurrent.Executor;

/** Virtual threads on a scheduler of the program's own, as some frameworks make them. */
public final class OwnScheduler {
  public static final String JVM_FLAG = "--add-opens=java.base/java.lang=ALL-UNNAMED";

  private OwnScheduler() {}

  public static Thread.Builder on(Executor carriers) throws ReflectiveOperationException {
    Constructor<?> withScheduler =
        Class.forName("java.lang.ThreadBuilders$VirtualThreadBuilder")
            .getDeclaredConstructor(Executor.class);
    withScheduler.setAccessible(true);
    return (Thread.Builder) withScheduler.newInstance(carriers);
  }
}
