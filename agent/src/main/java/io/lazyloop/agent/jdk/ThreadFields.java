package io.lazyloop.agent.jdk;

import java.lang.Thread.UncaughtExceptionHandler;
import java.util.concurrent.ThreadFactory;
import jdk.internal.access.JavaLangAccess;
import jdk.internal.access.SharedSecrets;
import jdk.internal.misc.Unsafe;
import jdk.internal.vm.StackableScope;
import jdk.internal.vm.ThreadContainer;
import org.jspecify.annotations.Nullable;
import sun.nio.ch.Interruptible;

/**
 * The private state of a converted thread's two objects: the <em>original</em>, which the program
 * made and the JVM never runs, and the virtual thread that runs in its place.
 */
public final class ThreadFields {
  /**
   * What the two point to. No field can be added to a loaded class, so the link takes one that each
   * has no use for: the original never blocks in a channel, and has the handler for both.
   */
  public abstract static class Link implements Interruptible, UncaughtExceptionHandler {
    @Override
    public final void interrupt(Thread original) {}

    @Override
    public abstract void postInterrupt();
  }

  // The values of JVMTI's thread state that the JVM itself would write.
  private static final int STATUS_RUNNABLE = 5;
  private static final int STATUS_TERMINATED = 2;

  private static final JavaLangAccess LANG = SharedSecrets.getJavaLangAccess();
  private static final Unsafe UNSAFE = Unsafe.getUnsafe();
  private static final long HOLDER = Member.THREAD_HOLDER.offset();
  private static final long BLOCKER = Member.THREAD_BLOCKER.offset();
  private static final long LOADER = Member.THREAD_LOADER.offset();
  private static final long BINDINGS = Member.THREAD_BINDINGS.offset();
  private static final long HANDLER = Member.THREAD_HANDLER.offset();
  private static final long INHERITED = ThreadInternals.INHERITABLE_LOCALS;
  private static final long TASK = Member.HOLDER_TASK.offset();
  private static final long STACK_SIZE = Member.HOLDER_STACK_SIZE.offset();
  private static final long DAEMON = Member.HOLDER_DAEMON.offset();
  private static final long STATUS = Member.HOLDER_STATUS.offset();
  private static final long SCHEDULER = Member.VIRTUAL_SCHEDULER.offset();
  private static final long CARRIER = Member.VIRTUAL_CARRIER.offset();

  /** Inherits no thread-locals: the original has, and each {@code childValue} must run once. */
  private static final ThreadFactory VIRTUAL =
      Thread.ofVirtual().inheritInheritableThreadLocals(false).factory();

  private ThreadFields() {}

  public static @Nullable Object linkOfOriginal(Thread thread) {
    return UNSAFE.getReferenceAcquire(thread, BLOCKER);
  }

  public static void setLinkOfOriginal(Thread original, @Nullable Link link) {
    UNSAFE.putReferenceVolatile(original, BLOCKER, link);
  }

  public static @Nullable Object linkOfVirtual(Thread thread) {
    return UNSAFE.getReference(thread, HANDLER);
  }

  public static Thread newVirtual(Runnable task) {
    return VIRTUAL.newThread(task);
  }

  public static Object scheduler(Thread virtual) {
    return UNSAFE.getReference(virtual, SCHEDULER);
  }

  public static @Nullable Thread carrier(Thread virtual) {
    return (Thread) UNSAFE.getReferenceVolatile(virtual, CARRIER);
  }

  /**
   * Gives an unstarted virtual thread the original's id, name and inheritance. From then on the two
   * share the group, the priority and the daemon status.
   */
  public static void adopt(Thread virtual, Thread original, Link link) {
    UNSAFE.putLong(virtual, ThreadAccess.ID, ThreadAccess.id(original));
    copyName(original, virtual);
    UNSAFE.putReference(virtual, HOLDER, holder(original));
    UNSAFE.putReference(virtual, LOADER, null);
    UNSAFE.putReference(virtual, BINDINGS, UNSAFE.getReference(original, BINDINGS));
    UNSAFE.putReference(virtual, INHERITED, UNSAFE.getAndSetReference(original, INHERITED, null));
    UNSAFE.putReference(virtual, HANDLER, link);
  }

  public static void copyName(Thread from, Thread to) {
    UNSAFE.putReferenceVolatile(to, ThreadAccess.NAME, ThreadAccess.name(from));
  }

  public static @Nullable Runnable task(Thread platform) {
    return (Runnable) UNSAFE.getReference(holder(platform), TASK);
  }

  public static long stackSize(Thread platform) {
    return UNSAFE.getLong(holder(platform), STACK_SIZE);
  }

  public static boolean isDaemon(Thread platform) {
    return UNSAFE.getBooleanVolatile(holder(platform), DAEMON);
  }

  /** Clears the original's own interrupt status, and returns what it was. */
  public static boolean takeInterrupt(Thread original) {
    return UNSAFE.getAndSetBoolean(original, ThreadAccess.INTERRUPTED, false);
  }

  public static boolean isAlive(Thread original) {
    return UNSAFE.getIntVolatile(holder(original), STATUS) == STATUS_RUNNABLE;
  }

  public static void markAlive(Thread original) {
    UNSAFE.putIntVolatile(holder(original), STATUS, STATUS_RUNNABLE);
  }

  public static void markTerminated(Thread original) {
    UNSAFE.putIntVolatile(holder(original), STATUS, STATUS_TERMINATED);
    UNSAFE.putReferenceVolatile(original, HANDLER, null);
  }

  /** Closes the scopes that the caller has left open, and takes the original out of its pool. */
  public static void leaveContainer(Thread original) {
    try {
      StackableScope.popAll();
    } finally {
      ThreadContainer container = LANG.threadContainer(original);
      if (container != null) {
        container.remove(original);
      }
    }
  }

  /** The platform threads that are alive. */
  public static Thread[] platformThreads() {
    return LANG.getAllThreads();
  }

  private static Object holder(Thread thread) {
    return UNSAFE.getReference(thread, HOLDER);
  }
}
