package io.lazyloop.agent.jdk25;

import java.util.concurrent.ThreadFactory;
import java.util.function.UnaryOperator;
import jdk.internal.misc.Unsafe;
import org.jspecify.annotations.Nullable;

/**
 * Makes a stand-in: a virtual thread that takes the place of a platform thread that was constructed
 * a moment ago, and that nobody else has seen. The JDK has by then checked the arguments, chosen
 * the name and inherited what there is to inherit.
 *
 * <p>The stand-in takes over the original's {@code holder}, with its group, priority and daemon
 * status. Other virtual threads have none, so it is also the mark of a stand-in.
 */
public final class ConvertedThreads implements UnaryOperator<Thread> {
  /** A green thread has its carrier's stack, and no usual {@code -Xss} is smaller than this. */
  private static final long LARGEST_STACK_BYTES = 256 * 1024;

  /** In place of the stack size, which nothing reads once a thread is virtual. */
  private static final long HOLDS_JVM = Long.MIN_VALUE;

  private static final Unsafe UNSAFE = Unsafe.getUnsafe();
  private static final long HOLDER = UNSAFE.objectFieldOffset(Thread.class, "holder");
  private static final long INHERITED = ThreadInternals.INHERITABLE_LOCALS;
  private static final long HANDLER =
      UNSAFE.objectFieldOffset(Thread.class, "uncaughtExceptionHandler");
  private static final Class<?> HOLDER_TYPE =
      Class.forName(Thread.class.getModule(), "java.lang.Thread$FieldHolder");
  private static final long TASK = UNSAFE.objectFieldOffset(HOLDER_TYPE, "task");
  private static final long STACK_SIZE = UNSAFE.objectFieldOffset(HOLDER_TYPE, "stackSize");

  /** Inheriting again would call each {@code childValue} twice. */
  private static final ThreadFactory VIRTUAL =
      Thread.ofVirtual().inheritInheritableThreadLocals(false).factory();

  /** Returns the stand-in, or the original if that must stay. */
  @Override
  public Thread apply(Thread original) {
    if (original.getClass() != Thread.class
        || original.getState() != Thread.State.NEW
        || wantsLargeStack(original)) {
      return original;
    }
    Runnable task = task(original);
    Thread standIn = VIRTUAL.newThread(task == null ? original : task);
    standIn.setName(original.getName());
    standIn.setContextClassLoader(original.getContextClassLoader());
    UNSAFE.putReference(standIn, INHERITED, UNSAFE.getAndSetReference(original, INHERITED, null));
    UNSAFE.putReference(standIn, HANDLER, UNSAFE.getReference(original, HANDLER));
    UNSAFE.putReference(standIn, HOLDER, holder(original));
    UNSAFE.storeFence(); // as at the end of a constructor: the holder is a final field
    return standIn;
  }

  public static boolean isStandIn(Thread thread) {
    return thread.isVirtual() && UNSAFE.getReference(thread, HOLDER) != null;
  }

  public static boolean wantsLargeStack(Thread platform) {
    return UNSAFE.getLong(holder(platform), STACK_SIZE) > LARGEST_STACK_BYTES;
  }

  public static @Nullable Runnable task(Thread thread) {
    return (Runnable) UNSAFE.getReference(holder(thread), TASK);
  }

  /** The daemon status would not do: it can be changed again as soon as the thread has ended. */
  public static void markHoldsJvm(Thread standIn) {
    UNSAFE.putLong(holder(standIn), STACK_SIZE, HOLDS_JVM);
  }

  public static boolean holdsJvm(Thread standIn) {
    return UNSAFE.getLong(holder(standIn), STACK_SIZE) == HOLDS_JVM;
  }

  private static Object holder(Thread thread) {
    return UNSAFE.getReference(thread, HOLDER);
  }
}
