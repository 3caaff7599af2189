package io.lazyloop.agent.jdk;

import jdk.internal.misc.Unsafe;

/**
 * What the engine asks of any thread, read from the thread's fields.
 *
 * <p>The engine does not call {@code Thread}'s own methods. A subclass can override some, and
 * another agent can weave its code into all but the native ones, as Mockito does. That code may
 * lock, load classes, and ask for the current thread, which leads back into the engine.
 */
public final class ThreadAccess {
  private static final Unsafe UNSAFE = Unsafe.getUnsafe();
  private static final Class<?> VIRTUAL = Member.VIRTUAL_SCHEDULER.owner();
  static final long ID = Member.THREAD_ID.offset();
  static final long NAME = Member.THREAD_NAME.offset();
  static final long INTERRUPTED = Member.THREAD_INTERRUPTED.offset();

  private ThreadAccess() {}

  public static boolean isVirtual(Thread thread) {
    return VIRTUAL.isInstance(thread);
  }

  public static long id(Thread thread) {
    return UNSAFE.getLong(thread, ID);
  }

  public static String name(Thread thread) {
    return (String) UNSAFE.getReferenceVolatile(thread, NAME);
  }

  /** A converted thread's status is in its virtual thread, which is the engine's current thread. */
  public static boolean isInterrupted(Thread thread) {
    return UNSAFE.getBooleanVolatile(thread, INTERRUPTED);
  }

  /** Writes the calling platform thread's status. Unlike an interrupt, this gives it no permit. */
  static void setInterrupted(Thread platform, boolean status) {
    UNSAFE.putBooleanVolatile(platform, INTERRUPTED, status);
  }
}
