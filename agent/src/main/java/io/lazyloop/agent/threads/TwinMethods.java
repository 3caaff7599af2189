package io.lazyloop.agent.threads;

import static io.lazyloop.internal.io.HookResult.PASS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.lazyloop.agent.jdk.ThreadAccess;
import io.lazyloop.agent.jdk.ThreadFields;
import io.lazyloop.agent.jdk.ThreadInternals;
import io.lazyloop.agent.jdk.hooks.ThreadStub;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The handlers of the hooks in {@code Thread}, {@code ThreadGroup} and {@code LockSupport}, which
 * make a {@link Twin}'s two objects answer as one thread. Each lets the JDK's code run for any
 * other thread.
 */
public final class TwinMethods {
  private TwinMethods() {}

  // These are called on the original, and answered by the virtual thread.

  public static int alive(Thread thread) {
    return Twin.ofOriginal(thread) != null && ThreadFields.isAlive(thread) ? 1 : PASS;
  }

  public static Thread.@Nullable State state(Thread thread) {
    Twin twin = Twin.ofOriginal(thread);
    return twin == null ? null : twin.state();
  }

  public static boolean interrupt(Thread thread) {
    Twin twin = Twin.ofOriginal(thread);
    if (twin != null) {
      twin.setInterruptStatus();
    }
    return twin != null;
  }

  public static int isInterrupted(Thread thread) {
    Twin twin = Twin.ofOriginal(thread);
    return twin != null && twin.isInterrupted() ? 1 : PASS;
  }

  public static StackTraceElement @Nullable [] stackTrace(Thread thread) {
    Twin twin = Twin.ofOriginal(thread);
    return twin == null || twin == Twin.current() ? null : twin.stackTrace();
  }

  /** Lets the JDK take a thread's own stack trace itself, so that no frame is added to it. */
  @SuppressWarnings("ReferenceEquality")
  public static @Nullable Thread selfIfCurrent(Thread thread) {
    Twin twin = Twin.current();
    return twin != null && twin.original() == thread ? thread : null;
  }

  public static @Nullable Thread virtualOf(@Nullable Thread thread) {
    Twin twin = thread == null ? null : Twin.ofOriginal(thread);
    return twin == null ? null : twin.virtual();
  }

  public static boolean unparkOriginal(Thread thread) {
    Twin twin = Twin.ofOriginal(thread);
    if (twin != null) {
      twin.permit.give();
      ThreadInternals.unpark(twin.virtual());
    }
    return twin != null;
  }

  // These are called on the virtual thread, by the JDK's code, and answered by the original.

  /** Answers false, so that the JDK goes on to the group, priority or status that the two share. */
  public static int isVirtual(Thread thread) {
    return Twin.ofVirtual(thread) != null ? 0 : PASS;
  }

  /** The JDK's code restores an interrupt in this way, and a subclass expects to hear of it. */
  @SuppressWarnings("ReferenceEquality")
  public static boolean interruptsItself(Thread thread) {
    Twin twin = Twin.ofVirtual(thread);
    if (twin == null || thread != Thread.currentThread() || twin.isSettingOwnStatus()) {
      return false;
    }
    twin.original().interrupt();
    return true;
  }

  /** Skips the call that would set the priority of the carrier. */
  public static boolean skipsNativePriority(Thread thread) {
    return Twin.ofVirtual(thread) != null;
  }

  /** The virtual thread's own loader is always null, so the JDK's code can answer for that. */
  public static @Nullable ClassLoader contextLoader(Thread thread) {
    Twin twin = Twin.ofVirtual(thread);
    return twin == null ? null : twin.original().getContextClassLoader();
  }

  public static boolean setContextLoader(Thread thread, @Nullable ClassLoader loader) {
    Twin twin = Twin.ofVirtual(thread);
    if (twin != null) {
      twin.original().setContextClassLoader(loader);
    }
    return twin != null;
  }

  public static Thread.@Nullable UncaughtExceptionHandler handler(Thread thread) {
    Twin twin = Twin.ofVirtual(thread);
    return twin == null ? null : twin.original().getUncaughtExceptionHandler();
  }

  public static boolean setHandler(
      Thread thread, Thread.@Nullable UncaughtExceptionHandler handler) {
    Twin twin = Twin.ofVirtual(thread);
    if (twin != null) {
      twin.original().setUncaughtExceptionHandler(handler);
    }
    return twin != null;
  }

  public static void unparksVirtual(Thread thread) {
    Twin twin = Twin.ofVirtual(thread);
    if (twin != null) {
      twin.permit.give();
    }
  }

  public static boolean park() {
    Twin twin = Twin.current();
    if (twin != null) {
      twin.permit.await();
    }
    return twin != null;
  }

  public static boolean parkNanos(long nanos) {
    Twin twin = Twin.current();
    if (twin != null) {
      twin.permit.await(nanos);
    }
    return twin != null;
  }

  /** {@code sun.misc.Unsafe} would park the carrier, which no unpark of the thread reaches. */
  public static boolean unsafePark(boolean isAbsolute, long time) {
    if (Twin.current() == null) {
      return false;
    }
    if (isAbsolute) {
      return parkNanos(MILLISECONDS.toNanos(Math.max(time, 0) - System.currentTimeMillis()));
    }
    return time == 0 ? park() : parkNanos(time);
  }

  /** The JVM ignores an unpark of a thread that it has not started. */
  public static boolean unsafeUnpark(@Nullable Object target) {
    if (!(target instanceof Thread thread)) {
      return false;
    }
    Twin twin = Twin.ofVirtual(thread);
    return unparkOriginal(twin == null ? thread : twin.original());
  }

  /** A virtual thread's own sleep throws without the message that people's logs have. */
  public static boolean sleep(long nanos) throws InterruptedException {
    if (Twin.current() == null
        || (nanos == 0 && !ThreadAccess.isInterrupted(Thread.currentThread()))) {
      return false;
    }
    long start = System.nanoTime();
    long left = Math.max(nanos, 1);
    do {
      ThreadInternals.park(left);
      if (ThreadStub.takeOwnInterrupt()) {
        throw new InterruptedException("sleep interrupted");
      }
      left = nanos - (System.nanoTime() - start);
    } while (left > 0);
    return true;
  }

  // These concern either object, or all threads.

  public static void renamed(Thread thread) {
    boolean isVirtual = ThreadAccess.isVirtual(thread);
    Twin twin = isVirtual ? Twin.ofVirtual(thread) : Twin.ofOriginal(thread);
    if (twin != null) {
      ThreadFields.copyName(thread, isVirtual ? twin.original() : twin.virtual());
    }
  }

  public static StackTraceElement @Nullable [] shownFrames(StackTraceElement[] frames) {
    return Twin.isInUse() && TwinFrames.endsInTwin(frames) ? new TwinFrames(frames).shown() : null;
  }

  /** The JVM lists the oldest threads first, which decides who fits into a short array. */
  public static Thread @Nullable [] allThreads() {
    if (Twin.aliveCount() == 0) {
      return null;
    }
    List<Thread> threads = new ArrayList<>();
    for (Twin twin : Twin.alive()) {
      threads.add(twin.original());
    }
    threads.sort(Comparator.comparingLong(ThreadAccess::id));
    threads.addAll(0, Arrays.asList(ThreadFields.platformThreads()));
    return threads.toArray(new Thread[0]);
  }

  public static void addStackTraces(Map<Thread, StackTraceElement[]> traces) {
    for (Twin twin : Twin.alive()) {
      traces.put(twin.original(), twin.stackTrace());
    }
  }
}
