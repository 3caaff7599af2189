package io.lazyloop.agent.jdk;

import static io.lazyloop.internal.io.HookResult.PASS;

import io.lazyloop.internal.io.poll.GreenSelector;
import io.lazyloop.internal.loop.Carrier;
import java.io.IOException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import jdk.internal.misc.Unsafe;
import sun.nio.ch.SelChImpl;

/** The handlers of the hooks in {@code EPollSelectorImpl}, which serve a {@link GreenSelector}. */
public final class Selectors {
  private static final Unsafe UNSAFE = Unsafe.getUnsafe();
  private static final long TRIGGERED = Member.SELECTOR_TRIGGERED.offset();
  private static final long EVENT_FD = Member.EVENT_FD.offset();

  private Selectors() {}

  /** A select begins. Any thread but a green one waits in the kernel, which must then know all. */
  public static void begins(Selector selector, int epoll, Object wakeUpLock) {
    if (Carrier.ofGreenThread() != null) {
      GreenSelector.enter(epoll);
      return;
    }
    GreenSelector green = GreenSelector.find(epoll);
    if (green != null && green.isInUse() && green.leave()) {
      synchronized (wakeUpLock) {
        UNSAFE.putBoolean(selector, TRIGGERED, false);
        selector.wakeup();
      }
    }
  }

  public static int collect(int epoll, long events, int capacity, Object eventFd)
      throws IOException {
    GreenSelector green = GreenSelector.find(epoll);
    if (green == null || !green.isInUse()) {
      return PASS;
    }
    int count = green.collect(events, capacity, UNSAFE.getInt(eventFd, EVENT_FD));
    if (count < 0) {
      throw new IOException("epoll_wait failed");
    }
    return count;
  }

  public static int control(int epoll, int operation, int fd, int mask) {
    GreenSelector green = GreenSelector.find(epoll);
    return green != null && green.isInUse() && green.interests.change(operation, fd, mask)
        ? 0
        : PASS;
  }

  public static void deregisters(int epoll, SelectionKey key) {
    GreenSelector green = GreenSelector.find(epoll);
    if (green != null) {
      green.interests.forget(((SelChImpl) key.channel()).getFDVal());
    }
  }

  public static boolean wakeUp(int epoll) {
    GreenSelector green = GreenSelector.find(epoll);
    return green != null && green.wakeUp();
  }

  public static boolean clearWakeUp(int epoll) {
    GreenSelector green = GreenSelector.find(epoll);
    return green != null && green.clearWakeUp();
  }
}
