package io.lazyloop.internal.loop;

import jdk.internal.access.JavaLangAccess;
import jdk.internal.access.SharedSecrets;
import jdk.internal.misc.Unsafe;

/** What the scheduler needs from the JDK's internals, which only the agent's module can reach. */
public final class Jdk {
  private static final JavaLangAccess LANG = SharedSecrets.getJavaLangAccess();
  private static final Unsafe UNSAFE = Unsafe.getUnsafe();

  private Jdk() {}

  /** The platform thread under the caller. */
  public static Thread platformThread() {
    return LANG.currentCarrierThread();
  }

  /**
   * Puts the platform thread under the caller to sleep, and leaves a green thread's permit alone.
   */
  static void pausePlatformThread(long nanos) {
    UNSAFE.park(false, nanos);
  }
}
