package io.lazyloop.agent.jdk;

import java.lang.management.LockInfo;
import java.lang.management.ThreadInfo;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.AbstractOwnableSynchronizer;
import jdk.internal.misc.VM;
import org.jspecify.annotations.Nullable;

/**
 * One thread at one moment, as the JVM gives it for {@code Thread.dump_to_file}. Unlike its other
 * means, this sees the monitors of a virtual thread that is not mounted.
 *
 * @param lock the monitor that the thread wants or waits on, or else its park blocker
 * @param monitors those that it owns, from the top of its stack down
 */
@SuppressWarnings({"ArrayRecordComponent", "ReferenceEquality"})
public record ThreadSnapshot(
    Thread.State state, StackTraceElement[] frames, @Nullable Object lock, List<Monitor> monitors) {
  /** A monitor, and the index of the frame that entered it. */
  public record Monitor(Object object, int depth) {}

  /** The class behind {@code ThreadMXBean}. */
  public static final String THREAD_BEAN = "sun.management.ThreadImpl";

  // These are JVMTI's flags of a thread's state, and the management interface's for native code.
  private static final int RUNNABLE = 0x4;
  private static final int WAITING = 0x10;
  private static final int TIMED_WAITING = 0x20;
  private static final int BLOCKED = 0x400;
  private static final int IN_NATIVE = 0x400000;

  private static final boolean HOLDS_THREADS_STILL =
      !Arrays.asList(VM.getRuntimeArguments()).contains("-XX:-DoJVMTIVirtualThreadTransitions");

  private static final Method TAKE = Member.SNAPSHOT_OF.method();
  private static final Method STATE = Member.SNAPSHOT_STATE.method();
  private static final Field FRAMES = Member.SNAPSHOT_FRAMES.field();
  private static final Field LOCKS = Member.SNAPSHOT_LOCKS.field();
  private static final Field BLOCKER = Member.SNAPSHOT_BLOCKER.field();
  private static final Field BLOCKER_OBJECT = Member.SNAPSHOT_BLOCKER_OBJECT.field();
  private static final Field LOCK_DEPTH = Member.SNAPSHOT_LOCK_DEPTH.field();
  private static final Method LOCK_OBJECT = Member.SNAPSHOT_LOCK_OBJECT.method();
  private static final Field SYNCHRONIZER_OWNER = Member.SYNCHRONIZER_OWNER.field();
  private static final Constructor<?> INFO = Member.NEW_INFO.constructor();
  private static final Field INFO_STATE = Member.INFO_STATE.field();
  private static final Field INFO_LOCK = Member.INFO_LOCK.field();
  private static final Field INFO_LOCK_NAME = Member.INFO_LOCK_NAME.field();
  private static final Field INFO_OWNER_ID = Member.INFO_OWNER_ID.field();
  private static final Field INFO_OWNER_NAME = Member.INFO_OWNER_NAME.field();

  /**
   * The JVM holds a virtual thread still for a snapshot by the means that it has for debuggers,
   * which a flag can switch off. It may then crash on a thread that mounts meanwhile.
   */
  public static boolean areSafe() {
    return HOLDS_THREADS_STILL;
  }

  /** Returns null, or a snapshot without frames, for a thread that has ended. */
  public static @Nullable ThreadSnapshot of(Thread thread) {
    try {
      Object taken = TAKE.invoke(null, thread);
      if (taken == null) {
        return null;
      }
      List<Monitor> monitors = new ArrayList<>();
      for (Object held : (Object[]) LOCKS.get(taken)) {
        Object object = LOCK_OBJECT.invoke(held);
        if (object != null) {
          monitors.add(new Monitor(object, LOCK_DEPTH.getInt(held)));
        }
      }
      Object blocker = BLOCKER.get(taken);
      return withoutAwaitedMonitor(
          (Thread.State) STATE.invoke(taken),
          (StackTraceElement[]) FRAMES.get(taken),
          blocker == null ? null : BLOCKER_OBJECT.get(blocker),
          monitors);
    } catch (ReflectiveOperationException failed) {
      throw rethrown(failed);
    }
  }

  /**
   * The JVM lists a monitor as owned while the thread waits on it. Once the thread is notified it
   * does not say which that is, and the innermost is the best guess.
   */
  private static ThreadSnapshot withoutAwaitedMonitor(
      Thread.State state, StackTraceElement[] frames, @Nullable Object named, List<Monitor> held) {
    boolean inWait = frames.length > 0 && frames[0].getMethodName().equals("wait0");
    Object lock = named == null && inWait && !held.isEmpty() ? held.getFirst().object : named;
    if (inWait) {
      held.removeIf(monitor -> monitor.object == lock);
    }
    return new ThreadSnapshot(state, frames, state == Thread.State.RUNNABLE ? null : lock, held);
  }

  /** Drops the frames that have taken the caller's own snapshot for {@code ThreadMXBean}. */
  public ThreadSnapshot fromBean() {
    int top = 0;
    while (top < frames.length && !frames[top].getClassName().equals(THREAD_BEAN)) {
      top++;
    }
    int cut = top < frames.length ? top : 0;
    List<Monitor> kept =
        monitors.stream()
            .filter(monitor -> monitor.depth >= cut)
            .map(monitor -> new Monitor(monitor.object, monitor.depth - cut))
            .toList();
    return new ThreadSnapshot(state, Arrays.copyOfRange(frames, cut, frames.length), lock, kept);
  }

  /** The thread that holds a lock of {@code java.util.concurrent}, if the object is one. */
  public static @Nullable Thread ownerOfSynchronizer(@Nullable Object lock) {
    try {
      return lock instanceof AbstractOwnableSynchronizer
          ? (Thread) SYNCHRONIZER_OWNER.get(lock)
          : null;
    } catch (IllegalAccessException failed) {
      throw rethrown(failed);
    }
  }

  /** Nothing counts or times a virtual thread's waits, so those figures are 0 and -1. */
  public ThreadInfo toInfo(
      Thread shown, boolean inIo, @Nullable Thread owner, int depth, List<Object> synchronizers) {
    int kept = Math.min(depth, frames.length);
    List<Monitor> visible = monitors.stream().filter(monitor -> monitor.depth < kept).toList();
    int flags =
        switch (state) {
          case BLOCKED -> BLOCKED;
          case WAITING -> WAITING;
          case TIMED_WAITING -> TIMED_WAITING;
          default -> RUNNABLE;
        };
    try {
      return (ThreadInfo)
          INFO.newInstance(
              shown,
              inIo ? RUNNABLE | IN_NATIVE : flags,
              inIo ? null : lock,
              inIo ? null : owner,
              0L,
              -1L,
              0L,
              -1L,
              Arrays.copyOf(frames, kept),
              visible.stream().map(Monitor::object).toArray(),
              visible.stream().mapToInt(Monitor::depth).toArray(),
              synchronizers.toArray());
    } catch (ReflectiveOperationException failed) {
      throw rethrown(failed);
    }
  }

  public static void setBlocked(ThreadInfo info, Object monitor, Thread owner) {
    LockInfo lock = new LockInfo(monitor.getClass().getName(), System.identityHashCode(monitor));
    try {
      INFO_LOCK.set(info, lock);
      INFO_LOCK_NAME.set(info, lock.toString());
      INFO_STATE.set(info, Thread.State.BLOCKED);
      INFO_OWNER_ID.setLong(info, ThreadAccess.id(owner));
      INFO_OWNER_NAME.set(info, ThreadAccess.name(owner));
    } catch (IllegalAccessException failed) {
      throw rethrown(failed);
    }
  }

  private static RuntimeException rethrown(ReflectiveOperationException failed) {
    if (failed.getCause() instanceof Error error) {
      throw error;
    }
    return new IllegalStateException(failed);
  }
}
