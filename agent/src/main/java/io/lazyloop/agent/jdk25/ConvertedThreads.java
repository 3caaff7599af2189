package io.lazyloop.agent.jdk25;

import io.lazyloop.internal.loop.GreenThread;
import java.util.concurrent.ThreadFactory;
import java.util.function.UnaryOperator;
import jdk.internal.misc.Unsafe;
import org.jspecify.annotations.Nullable;

/**
 * Makes a converted thread: a virtual thread that takes the place of a platform thread that was
 * constructed a moment ago, and that nobody else has seen. The JDK has by then checked the
 * arguments, chosen the name and inherited what there is to inherit.
 *
 * <p>The converted thread takes over the original's {@code holder}, with its group, priority and
 * daemon status. Other virtual threads have none, so it is also the mark of a converted thread.
 */
public final class ConvertedThreads implements UnaryOperator<Thread> {
  /** A green thread has its carrier's stack, and no usual {@code -Xss} is smaller than this. */
  private static final long LARGEST_STACK_BYTES = 256 * 1024;

  /** A mark that is stored in the stack size, which nothing reads once a thread is virtual. */
  private static final long KEEPS_JVM_ALIVE = Long.MIN_VALUE;

  private static final Unsafe UNSAFE = Unsafe.getUnsafe();
  private static final long HOLDER = UNSAFE.objectFieldOffset(Thread.class, "holder");
  private static final long INHERITED = ThreadInternals.INHERITABLE_LOCALS;
  private static final long HANDLER =
      UNSAFE.objectFieldOffset(Thread.class, "uncaughtExceptionHandler");
  private static final Class<?> HOLDER_TYPE =
      Class.forName(Thread.class.getModule(), "java.lang.Thread$FieldHolder");
  private static final long SCHEDULER =
      UNSAFE.objectFieldOffset(
          Class.forName(Thread.class.getModule(), "java.lang.VirtualThread"), "scheduler");
  private static final long TASK = UNSAFE.objectFieldOffset(HOLDER_TYPE, "task");
  private static final long STACK_SIZE = UNSAFE.objectFieldOffset(HOLDER_TYPE, "stackSize");

  /**
   * Inherits no thread-locals: the original has, and each {@code childValue} must run only once.
   */
  private static final ThreadFactory VIRTUAL =
      Thread.ofVirtual().inheritInheritableThreadLocals(false).factory();

  /** Returns the converted thread, or the original if that must stay. */
  @Override
  public Thread apply(Thread original) {
    if (original.getClass() != Thread.class
        || original.getState() != Thread.State.NEW
        || wantsLargeStack(original)) {
      return original;
    }
    Runnable task = task(original);
    Thread converted = VIRTUAL.newThread(task == null ? original : task);
    if (UNSAFE.getReference(converted, SCHEDULER) instanceof GreenThread green) {
      green.expectTimeSlicing();
    }
    converted.setName(original.getName());
    converted.setContextClassLoader(original.getContextClassLoader());
    UNSAFE.putReference(converted, INHERITED, UNSAFE.getAndSetReference(original, INHERITED, null));
    UNSAFE.putReference(converted, HANDLER, UNSAFE.getReference(original, HANDLER));
    UNSAFE.putReference(converted, HOLDER, holder(original));
    UNSAFE.storeFence(); // as at the end of a constructor: the holder is a final field
    return converted;
  }

  public static boolean isConverted(Thread thread) {
    return thread.isVirtual() && UNSAFE.getReference(thread, HOLDER) != null;
  }

  public static boolean wantsLargeStack(Thread platform) {
    return UNSAFE.getLong(holder(platform), STACK_SIZE) > LARGEST_STACK_BYTES;
  }

  public static @Nullable Runnable task(Thread thread) {
    return (Runnable) UNSAFE.getReference(holder(thread), TASK);
  }

  /** Records that the thread started as a non-daemon. Its status can change once it has ended. */
  public static void markKeepsJvmAlive(Thread converted) {
    UNSAFE.putLong(holder(converted), STACK_SIZE, KEEPS_JVM_ALIVE);
  }

  public static boolean keepsJvmAlive(Thread converted) {
    return UNSAFE.getLong(holder(converted), STACK_SIZE) == KEEPS_JVM_ALIVE;
  }

  private static Object holder(Thread thread) {
    return UNSAFE.getReference(thread, HOLDER);
  }
}
