package io.lazyloop.bridge;

import static io.lazyloop.bridge.EpollPoller.DATA_OFFSET;
import static io.lazyloop.bridge.EpollPoller.EVENT_BYTES;

/**
 * Calls on an epoll that somebody else owns, such as a JDK selector, and on its array of events.
 * Such an epoll keeps the descriptor's number in each event's data.
 */
public final class ForeignEpoll {
  public static final int ADD = EpollPoller.EPOLL_CTL_ADD;
  public static final int DELETE = EpollPoller.EPOLL_CTL_DEL;
  public static final int READABLE = EpollPoller.EPOLLIN;

  private ForeignEpoll() {}

  /** Returns how many events are ready, without waiting; or a negative number on any failure. */
  public static int collect(int epoll, long events, int capacity) {
    return (int) Libc.syscall(LinuxAbi.SYS_EPOLL_PWAIT, epoll, events, capacity, 0, 0, 0);
  }

  public static void remove(int epoll, int fd) {
    Libc.syscall(LinuxAbi.SYS_EPOLL_CTL, epoll, DELETE, fd);
  }

  public static int fdAt(long events, int index) {
    return NativeMemory.getInt(events + (long) index * EVENT_BYTES + DATA_OFFSET);
  }

  public static int maskAt(long events, int index) {
    return NativeMemory.getInt(events + (long) index * EVENT_BYTES);
  }

  public static void put(long events, int index, int fd, int mask) {
    NativeMemory.putInt(events + (long) index * EVENT_BYTES, mask);
    NativeMemory.putInt(events + (long) index * EVENT_BYTES + DATA_OFFSET, fd);
  }
}
