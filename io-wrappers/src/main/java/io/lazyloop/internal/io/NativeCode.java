package io.lazyloop.internal.io;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether the application uses native code. Native state, such as a mutex, may belong to the
 * OS thread that made it. So from then on no thread may unmount in a call where it keeps its
 * carrier on stock.
 *
 * <p>The JDK checks each restricted method and each JNI binding before the native code can run. So
 * a thread that holds native state always finds the flag set.
 */
public final class NativeCode {
  private static final Module ENGINE = NativeCode.class.getModule();
  private static final ClassLoader PLATFORM = ClassLoader.getPlatformClassLoader();

  /** The classes that start the engine are in unnamed modules, like the application's. */
  private static final String AGENT_PACKAGE = "io.lazyloop.agent";

  /** For tests of the calls that unmount, which need native code to set their scenes. */
  private static final boolean IGNORED = Boolean.getBoolean("lazyloop.internal.ignoreNativeCode");

  /** Set by any thread, and never cleared. */
  private static volatile boolean inUse;

  private NativeCode() {}

  public static boolean isInUse() {
    return inUse && !IGNORED;
  }

  /** The handler for the JDK's check. The caller is null on a thread that native code attached. */
  public static void checkedFor(@Nullable Class<?> caller) {
    if (!inUse && (caller == null || isApplications(caller))) {
      inUse = true;
    }
  }

  /** Gives up on knowing, because the JDK's check has no hook. */
  public static void assumeInUse() {
    inUse = true;
  }

  /**
   * Accounts for what ran before the hook was live, such as an earlier agent. The JDK records only
   * that a module may use native code, which an option grants and the first use also does. So that
   * permission counts as use, but only for a module whose classes are already loaded.
   */
  public static void lookBack(Class<?>[] loaded, List<String> jvmOptions) {
    if (System.getProperty("sun.java.launcher") == null) {
      inUse = true; // A native program has embedded the JVM, and can bind its methods unchecked.
    }
    boolean allMay = jvmOptions.contains("--illegal-native-access=allow");
    for (Class<?> type : loaded) {
      if (isApplications(type)
          && (allMay || type.getModule().isNativeAccessEnabled())
          && !type.getPackageName().startsWith(AGENT_PACKAGE)) {
        inUse = true;
      }
    }
  }

  /** The JDK's native code is written for virtual threads, and so is the engine's. */
  @SuppressWarnings("ReferenceEquality")
  private static boolean isApplications(Class<?> type) {
    Module module = type.getModule();
    ClassLoader loader = type.getClassLoader();
    return module != ENGINE && !(module.isNamed() && (loader == null || loader == PLATFORM));
  }
}
