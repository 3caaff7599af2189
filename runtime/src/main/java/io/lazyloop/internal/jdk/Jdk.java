package io.lazyloop.internal.jdk;

import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** What the scheduler needs from the JDK's internals, which only the agent knows. */
public final class Jdk {
  /**
   * The agent overrides each method. Without it no virtual thread runs on a carrier, and these
   * answers are right for platform threads.
   */
  public static class Internals {
    protected Thread platformThread() {
      return Thread.currentThread();
    }

    protected void pausePlatformThread(long nanos) {
      LockSupport.parkNanos(nanos);
    }

    protected void unparkPlatformThread(Thread thread) {
      LockSupport.unpark(thread);
    }

    protected void parkForIo(long nanos) {
      if (nanos > 0) {
        LockSupport.parkNanos(nanos);
      } else {
        LockSupport.park();
      }
    }

    protected void unparkFromIo(Thread thread) {
      LockSupport.unpark(thread);
    }

    protected @Nullable Thread mountedThread(Runnable task, Thread carrier) {
      return null;
    }

    protected boolean hasEnded(Runnable task) {
      return false;
    }

    protected long idOf(Thread thread) {
      return thread.threadId();
    }
  }

  /** Makes the choice a constant at its first use, so that the compiler inlines the calls. */
  private static final class Chosen {
    static final Internals INTERNALS = installed;
  }

  /** Written by the agent as it starts. */
  private static Internals installed = new Internals();

  private Jdk() {}

  /** Must come before any other call. */
  @SuppressWarnings("ReferenceEquality")
  public static void install(Internals internals) {
    installed = internals;
    if (Chosen.INTERNALS != internals) {
      throw new IllegalStateException("the scheduler was used before the agent had started");
    }
  }

  /** The platform thread under the caller. */
  public static Thread platformThread() {
    return Chosen.INTERNALS.platformThread();
  }

  /**
   * Puts the platform thread under the caller to sleep, and leaves a green thread's permit alone.
   * The time must be positive. An interrupt ends one sleep at most, and stays set.
   */
  public static void pausePlatformThread(long nanos) {
    Chosen.INTERNALS.pausePlatformThread(nanos);
  }

  /**
   * Ends such a sleep. Through {@code LockSupport} the compiler would inline the virtual threads'
   * side too, and with it the scheduler once more.
   */
  public static void unparkPlatformThread(Thread thread) {
    Chosen.INTERNALS.unparkPlatformThread(thread);
  }

  /**
   * Parks the calling virtual thread, as the JDK's poller does. A converted platform thread keeps
   * its permit and counts as runnable.
   *
   * @param nanos the longest wait, or 0 for no limit
   */
  public static void parkForIo(long nanos) {
    Chosen.INTERNALS.parkForIo(nanos);
  }

  /** Ends that wait, or the virtual thread's next. */
  public static void unparkFromIo(Thread thread) {
    Chosen.INTERNALS.unparkFromIo(thread);
  }

  /** The green thread that the task runs, if that thread is mounted on the carrier just now. */
  public static @Nullable Thread mountedThread(Runnable task, Thread carrier) {
    return Chosen.INTERNALS.mountedThread(task, carrier);
  }

  /** Whether the virtual thread that the task runs has ended. */
  public static boolean hasEnded(Runnable task) {
    return Chosen.INTERNALS.hasEnded(task);
  }

  /** Unlike a method of {@code Thread}, this runs no code that another agent has put there. */
  public static long idOf(Thread thread) {
    return Chosen.INTERNALS.idOf(thread);
  }
}
