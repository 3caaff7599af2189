package io.lazyloop.agent.jdk;

import io.lazyloop.agent.threads.Twin;
import io.lazyloop.internal.jdk.Jdk;
import java.lang.reflect.Field;
import jdk.internal.access.JavaLangAccess;
import jdk.internal.access.SharedSecrets;
import jdk.internal.misc.Unsafe;
import org.jspecify.annotations.Nullable;

/** The private parts of {@code Thread} and {@code VirtualThread} that the runtime uses. */
public final class ThreadInternals extends Jdk.Internals {
  private static final JavaLangAccess LANG = SharedSecrets.getJavaLangAccess();
  private static final Unsafe UNSAFE = Unsafe.getUnsafe();
  private static final long LOCALS = Member.THREAD_LOCALS.offset();
  static final long INHERITABLE_LOCALS = Member.THREAD_INHERITABLE_LOCALS.offset();
  private static final long CARRIER = Member.VIRTUAL_CARRIER.offset();
  private static final long STATE = Member.VIRTUAL_STATE.offset();
  private static final int TERMINATED = 99;

  private record TaskShape(Class<?> type, long threadOffset) {}

  /** Any thread writes it, without ordering: the record's fields are final. */
  private @Nullable TaskShape taskShape;

  ThreadInternals() {}

  @Override
  protected Thread platformThread() {
    return LANG.currentCarrierThread();
  }

  @Override
  protected void unparkPlatformThread(Thread thread) {
    UNSAFE.unpark(thread);
  }

  @Override
  protected void pausePlatformThread(long nanos) {
    Thread platform = platformThread();
    boolean interrupted = ThreadAccess.isInterrupted(platform);
    if (interrupted) {
      ThreadAccess.setInterrupted(platform, false); // An interrupted thread does not park.
    }
    UNSAFE.park(false, nanos);
    if (interrupted) {
      ThreadAccess.setInterrupted(platform, true);
    }
  }

  @Override
  protected void parkForIo(long nanos) {
    Twin twin = Twin.current();
    if (twin == null) {
      park(nanos);
    } else {
      twin.parkForIo(nanos);
    }
  }

  @Override
  protected void unparkFromIo(Thread thread) {
    unpark(thread);
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // threads are known by identity
  protected @Nullable Thread mountedThread(Runnable task, Thread carrier) {
    Thread thread = threadOf(task);
    return thread != null && UNSAFE.getReferenceVolatile(thread, CARRIER) == carrier
        ? thread
        : null;
  }

  @Override
  protected boolean hasEnded(Runnable task) {
    Thread thread = threadOf(task);
    return thread != null && UNSAFE.getIntVolatile(thread, STATE) == TERMINATED;
  }

  /** The task that the JDK submits is a method reference, which is bound to its thread. */
  private @Nullable Thread threadOf(Runnable task) {
    TaskShape shape = taskShape;
    if (shape != null && shape.type() == task.getClass()) {
      return (Thread) UNSAFE.getReference(task, shape.threadOffset());
    }
    for (Field field : task.getClass().getDeclaredFields()) {
      if (field.getType().getName().equals("java.lang.VirtualThread")) {
        taskShape = new TaskShape(task.getClass(), UNSAFE.objectFieldOffset(field));
        return (Thread) UNSAFE.getReference(task, UNSAFE.objectFieldOffset(field));
      }
    }
    return null;
  }

  @Override
  protected long idOf(Thread thread) {
    return ThreadAccess.id(thread);
  }

  /** Parks the calling virtual thread past the hooks in {@code LockSupport}. 0 is no limit. */
  public static void park(long nanos) {
    if (nanos > 0) {
      LANG.parkVirtualThread(nanos);
    } else {
      LANG.parkVirtualThread();
    }
  }

  public static void unpark(Thread virtual) {
    LANG.unparkVirtualThread(virtual);
  }

  /** Drops all the calling thread's thread-locals. */
  public static void clearThreadLocals() {
    UNSAFE.putReference(Thread.currentThread(), LOCALS, null);
    UNSAFE.putReference(Thread.currentThread(), INHERITABLE_LOCALS, null);
  }
}
