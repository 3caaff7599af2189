package io.lazyloop.agent.jdk;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.instrument.Instrumentation;
import java.lang.invoke.MethodHandle;
import java.util.Map;
import java.util.Set;
import jdk.internal.access.JavaLangAccess;
import jdk.internal.access.SharedSecrets;

/**
 * Ends a JVM that the agent refuses to start. From JDK 26 an exit waits up to a minute for agents'
 * callbacks to return, and {@code premain} is one, so it would wait for itself. There the last
 * shutdown hook ends the process through the C library.
 *
 * <p>It runs on the class path, because a bad option is refused before there is an engine.
 */
public final class ExitFromPremain {
  private static final Releases WAIT_FOR_CALLBACKS = Releases.ALL.from(26);

  /** The last of the JDK's own hooks, which follows the application's and other agents'. */
  private static final int LAST_HOOK = 9;

  private ExitFromPremain() {}

  /** Does not return. */
  public static void exit(int status, Instrumentation instrumentation) {
    try {
      if (WAIT_FOR_CALLBACKS.includeRunning()) {
        skipTheWait(status, instrumentation);
      }
    } finally {
      // On a JDK whose insides have changed, the exit is late and otherwise the same.
      System.exit(status);
    }
  }

  @SuppressWarnings("restricted")
  private static void skipTheWait(int status, Instrumentation instrumentation) {
    Map<String, Set<Module>> exports =
        Map.of("jdk.internal.access", Set.of(ExitFromPremain.class.getModule()));
    instrumentation.redefineModule(
        Object.class.getModule(), Set.of(), exports, Map.of(), Set.of(), Map.of());
    JavaLangAccess lang = SharedSecrets.getJavaLangAccess();
    lang.addEnableNativeAccessToAllUnnamed();
    Linker linker = Linker.nativeLinker();
    MethodHandle exit =
        linker.downcallHandle(
            linker.defaultLookup().findOrThrow("_exit"), FunctionDescriptor.ofVoid(JAVA_INT));
    lang.registerShutdownHook(LAST_HOOK, false, () -> call(exit, status));
  }

  private static void call(MethodHandle exit, int status) {
    try {
      exit.invokeExact(status);
    } catch (Throwable failed) {
      throw new IllegalStateException(failed);
    }
  }
}
