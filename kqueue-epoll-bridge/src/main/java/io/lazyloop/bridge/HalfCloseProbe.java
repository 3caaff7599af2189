package io.lazyloop.bridge;

import static io.lazyloop.bridge.EpollPoller.EPOLLRDHUP;
import static io.lazyloop.bridge.EpollPoller.EPOLL_CTL_ADD;

/**
 * Finds out whether epoll reports that a peer has stopped sending. Older versions of gVisor do not,
 * so there a short read may have left the end of the stream behind, with no event to come.
 *
 * <p>It waits for the first socket. Start-up then pays nothing, and a program without sockets makes
 * no call that its seccomp filter may forbid.
 *
 * <pre>
 * from     to        by         when
 * UNKNOWN  REPORTED  any adder  a pair of sockets showed the half-close
 * UNKNOWN  MISSING   any adder  it did not
 * </pre>
 */
final class HalfCloseProbe {
  static final int S_IFSOCK = 0xc000;
  static final int AF_UNIX = 1;
  static final int SOCK_STREAM = 1;
  static final int SHUT_WR = 1;

  private static final int UNKNOWN = 0;
  private static final int REPORTED = 1;
  private static final int MISSING = 2;

  /** Written by whoever adds a socket, before that socket has events. Racing writers agree. */
  private static volatile int state;

  private HalfCloseProbe() {}

  static boolean isReported() {
    return state == REPORTED;
  }

  /** If the probe cannot be made, as when descriptors have run out, the next socket tries again. */
  static void beforeAdding(int fd, Syscalls syscalls) {
    if (state != UNKNOWN || syscalls.stat(fd) != S_IFSOCK) {
      return;
    }
    long pair = syscalls.scratch;
    int type = SOCK_STREAM | LinuxAbi.O_CLOEXEC;
    if (Libc.syscall(LinuxAbi.SYS_SOCKETPAIR, AF_UNIX, type, 0, pair, 0, 0) != 0) {
      return;
    }
    int near = NativeMemory.getInt(pair);
    int far = NativeMemory.getInt(pair + Integer.BYTES);
    int epoll = (int) Libc.syscall(LinuxAbi.SYS_EPOLL_CREATE1, LinuxAbi.O_CLOEXEC, 0, 0);
    try {
      if (EpollPoller.control(syscalls, epoll, EPOLL_CTL_ADD, near, 0, EPOLLRDHUP) == 0
          && Libc.syscall(LinuxAbi.SYS_SHUTDOWN, far, SHUT_WR, 0) == 0) {
        long event = syscalls.scratch;
        long count = Libc.syscall(LinuxAbi.SYS_EPOLL_PWAIT, epoll, event, 1, 0, 0, 0);
        state = count == 1 && (NativeMemory.getInt(event) & EPOLLRDHUP) != 0 ? REPORTED : MISSING;
      }
    } finally {
      Syscalls.closeDescriptor(epoll);
      Syscalls.closeDescriptor(near);
      Syscalls.closeDescriptor(far);
    }
  }
}
