package io.lazyloop.bridge;

import java.util.concurrent.atomic.AtomicBoolean;

/** The poller contract on Linux's epoll. */
public final class EpollPoller implements Poller {
  // struct epoll_event is packed on x86_64 alone.
  static final int EVENT_BYTES = LinuxAbi.X86_64 ? 12 : 16;
  static final int DATA_OFFSET = LinuxAbi.X86_64 ? 4 : 8;
  static final int EPOLL_CTL_ADD = 1;
  static final int EPOLL_CTL_DEL = 2;
  static final int EPOLL_CTL_MOD = 3;
  static final int EPOLLIN = 0x1;
  static final int EPOLLPRI = 0x2;
  static final int EPOLLOUT = 0x4;
  static final int EPOLLERR = 0x8;
  static final int EPOLLHUP = 0x10;
  static final int EPOLLRDHUP = 0x2000;
  static final int EPOLLET = 1 << 31;

  private static final int TIMESPEC_BYTES = 16;
  private static final int INTEREST = EPOLLIN | EPOLLPRI | EPOLLOUT | EPOLLRDHUP | EPOLLET;

  /**
   * The kernel lets a wait end late by 0.1% of its length, or 0.5% in a niced process. Above this
   * length that is more than the 0.05 ms which any timer may lose.
   */
  private static final long LONG_WAIT_NANOS = 50_000_000;

  /** A long wait is cut short by this part of itself, which covers the slack. */
  private static final int SLACK_DIVISOR = 128;

  /** Used by the polling thread alone. */
  private final Syscalls syscalls;

  private final int epoll;
  private final EventFd wakeUp;
  private final long events;

  /** {@code epoll_pwait2} needs Linux 5.11, and a seccomp filter may be older than the kernel. */
  private final boolean hasNanoTimeouts;

  /** Set by any waker, cleared by the polling thread when it has collected the wake-up. */
  private final AtomicBoolean wakePending = new AtomicBoolean();

  private EpollPoller(Syscalls syscalls, int epoll, EventFd wakeUp) {
    this.syscalls = syscalls;
    this.epoll = epoll;
    this.wakeUp = wakeUp;
    events = syscalls.buffer();
    hasNanoTimeouts = !SeccompFilter.PRESENT && waitNanos(0) >= 0;
  }

  /**
   * Opens a poller.
   *
   * @throws UnsupportedOperationException with the reason, if this system has none to give
   */
  public static EpollPoller open() {
    Syscalls syscalls = new Syscalls(MAX_EVENTS * EVENT_BYTES);
    int epoll =
        (int)
            syscalls.callRepeatable(LinuxAbi.SYS_EPOLL_CREATE1, LinuxAbi.O_CLOEXEC, 0, 0, 0, 0, 0);
    EventFd wakeUp = null;
    try {
      Syscalls.check("epoll_create1", epoll);
      wakeUp = new EventFd(syscalls);
      Syscalls.check(
          "epoll_ctl", control(syscalls, epoll, EPOLL_CTL_ADD, wakeUp.fd(), 0, EPOLLIN | EPOLLET));
      return new EpollPoller(syscalls, epoll, wakeUp);
    } catch (UnsupportedOperationException refused) {
      if (wakeUp != null) {
        wakeUp.close();
      }
      Syscalls.closeDescriptor(epoll);
      syscalls.close();
      throw refused;
    }
  }

  @Override
  public int add(int fd, int generation) {
    try (Syscalls own = new Syscalls()) {
      HalfCloseProbe.beforeAdding(fd, own);
      int result = control(own, epoll, EPOLL_CTL_ADD, fd, generation, INTEREST);
      return result == -LinuxAbi.EEXIST
          ? control(own, epoll, EPOLL_CTL_MOD, fd, generation, INTEREST)
          : result;
    }
  }

  @Override
  public void remove(int fd) {
    Libc.syscall(LinuxAbi.SYS_EPOLL_CTL, epoll, EPOLL_CTL_DEL, fd);
  }

  static int control(
      Syscalls syscalls, int epoll, int operation, int fd, int generation, int interest) {
    long event = syscalls.scratch;
    NativeMemory.putInt(event, interest);
    NativeMemory.putInt(event + DATA_OFFSET, fd);
    NativeMemory.putInt(event + DATA_OFFSET + 4, generation);
    return (int) syscalls.callRepeatable(LinuxAbi.SYS_EPOLL_CTL, epoll, operation, fd, event, 0, 0);
  }

  @Override
  public int poll(long timeoutNanos) {
    int count;
    if (timeoutNanos == 0 || timeoutNanos == FOREVER) {
      count = waitMillis(timeoutNanos == 0 ? 0 : -1);
    } else if (timeoutNanos > LONG_WAIT_NANOS) {
      long nanos = timeoutNanos - timeoutNanos / SLACK_DIVISOR;
      count = waitMillis(Math.min(nanos / 1_000_000, Integer.MAX_VALUE));
    } else {
      count = hasNanoTimeouts ? waitNanos(timeoutNanos) : waitNanosInPpoll(timeoutNanos);
    }
    if (count < 0) {
      // Nearly always a signal. A poll that does not wait tells if it was anything worse.
      count =
          (int)
              syscalls.callRepeatable(LinuxAbi.SYS_EPOLL_PWAIT, epoll, events, MAX_EVENTS, 0, 0, 0);
    }
    if (count < 0 && count != -LinuxAbi.EINTR) {
      throw new IllegalStateException("epoll_pwait failed: " + Libc.describe(-count));
    }
    return count <= 0 ? 0 : withoutWakeUp(count);
  }

  private int waitMillis(long millis) {
    return (int) Libc.syscall(LinuxAbi.SYS_EPOLL_PWAIT, epoll, events, MAX_EVENTS, millis, 0, 0);
  }

  private int waitNanos(long nanos) {
    return (int)
        Libc.syscall(LinuxAbi.SYS_EPOLL_PWAIT2, epoll, events, MAX_EVENTS, timespec(nanos), 0, 0);
  }

  /** An epoll descriptor is readable while it has events, which a second call then collects. */
  private int waitNanosInPpoll(long nanos) {
    long pollfd = syscalls.scratch + TIMESPEC_BYTES;
    NativeMemory.putInt(pollfd, epoll);
    NativeMemory.putInt(pollfd + 4, Syscalls.POLLIN);
    long ready = Libc.syscall(LinuxAbi.SYS_PPOLL, pollfd, 1, timespec(nanos), 0, 0, 0);
    // If ppoll itself is refused, a wait that is rounded up still keeps the loop from spinning.
    return ready == 0 ? 0 : waitMillis(ready > 0 ? 0 : 1);
  }

  /** The address of a {@code timespec} of less than a second. */
  private long timespec(long nanos) {
    NativeMemory.putLong(syscalls.scratch, 0);
    NativeMemory.putLong(syscalls.scratch + 8, nanos);
    return syscalls.scratch;
  }

  private int withoutWakeUp(int count) {
    if (!wakePending.get()) {
      return count;
    }
    for (int event = 0; event < count; event++) {
      if (fd(event) == wakeUp.fd()) {
        long last = address(count - 1);
        NativeMemory.putInt(address(event), NativeMemory.getInt(last));
        NativeMemory.putLong(
            address(event) + DATA_OFFSET, NativeMemory.getLong(last + DATA_OFFSET));
        wakePending.set(false);
        return count - 1;
      }
    }
    return count;
  }

  private long address(int event) {
    return events + (long) event * EVENT_BYTES;
  }

  @Override
  public int fd(int event) {
    return NativeMemory.getInt(address(event) + DATA_OFFSET);
  }

  @Override
  public int generation(int event) {
    return NativeMemory.getInt(address(event) + DATA_OFFSET + 4);
  }

  @Override
  public int readiness(int event) {
    int mask = NativeMemory.getInt(address(event));
    if ((mask & (EPOLLERR | EPOLLHUP)) != 0) {
      return READABLE | WRITABLE | EXCEPTIONAL;
    }
    int readable = HalfCloseProbe.isReported() ? READABLE : READABLE | EXCEPTIONAL;
    return ((mask & EPOLLIN) != 0 ? readable : 0)
        | ((mask & EPOLLOUT) != 0 ? WRITABLE : 0)
        | ((mask & (EPOLLRDHUP | EPOLLPRI)) != 0 ? READABLE | EXCEPTIONAL : 0);
  }

  @Override
  public void wake() {
    if (!wakePending.getAndSet(true)) {
      try {
        wakeUp.signal();
      } catch (RuntimeException | Error unsent) {
        wakePending.set(false); // or no later waker would signal either
        throw unsent;
      }
    }
  }

  @Override
  public void close() {
    wakeUp.close();
    Syscalls.closeDescriptor(epoll);

    syscalls.close();
  }
}
