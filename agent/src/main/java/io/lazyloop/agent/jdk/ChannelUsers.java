package io.lazyloop.agent.jdk;

import io.lazyloop.internal.io.HookResult;
import jdk.internal.misc.Unsafe;

/**
 * A file channel's count of the virtual threads inside it, for which its close waits. The JDK keeps
 * it under a monitor, taken twice in each call, which threads on different cores fight over. Here
 * every virtual thread counts atomically instead; platform threads have a count of their own.
 *
 * <pre>
 * user                             closer, in the JDK
 * 1. counts itself in              1. marks the channel closed
 * 2. goes on only if it is open    2. waits until the count is zero
 * </pre>
 *
 * The closer looks again every 50 ms, which bounds the cost of a notification that just misses it.
 */
public final class ChannelUsers {
  /** What the JDK hands a virtual thread in place of an index. */
  private static final int VIRTUAL = -99;

  private static final Unsafe UNSAFE = Unsafe.getUnsafe();
  static final Class<?> SET = Member.CHANNEL_VIRTUAL_USERS.owner();
  private static final long COUNT = offsetOf(Member.CHANNEL_VIRTUAL_USERS);
  private static final long CLOSER_WAITS = offsetOf(Member.CHANNEL_CLOSER_WAITS);

  private ChannelUsers() {}

  /** Returns what {@link #leave} takes. */
  public static int enter(Object set) {
    if (!fitsThisJdk() || !ThreadAccess.isVirtual(Thread.currentThread())) {
      return HookResult.PASS;
    }
    add(set, 1);
    return VIRTUAL;
  }

  /** Returns false for a thread that {@link #enter} left to the JDK. */
  public static boolean leave(Object set, int index) {
    if (!fitsThisJdk() || index != VIRTUAL) {
      return false;
    }
    if (add(set, -1) == 0 && UNSAFE.getBooleanVolatile(set, CLOSER_WAITS)) {
      synchronized (set) {
        set.notifyAll();
      }
    }
    return true;
  }

  /** Returns the new count. */
  static int add(Object set, int users) {
    return UNSAFE.getAndAddInt(set, COUNT, users) + users;
  }

  /** False on a JDK update that lacks these fields. The JDK's own counting then stays in use. */
  private static boolean fitsThisJdk() {
    return COUNT >= 0 && CLOSER_WAITS >= 0;
  }

  private static long offsetOf(Member field) {
    try {
      return field.offset();
    } catch (UnsupportedOperationException noSuchField) {
      return -1;
    }
  }
}
