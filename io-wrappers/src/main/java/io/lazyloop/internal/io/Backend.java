package io.lazyloop.internal.io;

import io.lazyloop.bridge.LinuxAbi;
import io.lazyloop.bridge.SeccompFilter;
import java.util.List;
import java.util.Locale;

/** What polls the sockets. */
public enum Backend {
  /** epoll for readiness, with asynchronous files. */
  IO_URING,
  EPOLL,
  KQUEUE,
  /** The JDK's own poller; the loops only schedule. */
  JDK;

  /**
   * What {@code auto} tries, best first. kqueue has not run on a BSD kernel, so it must be named.
   * So must io_uring under a seccomp filter, which may kill the process for trying it.
   */
  public static List<Backend> preferred() {
    if (!LinuxAbi.SUPPORTED) {
      return List.of(JDK);
    }
    return SeccompFilter.PRESENT ? List.of(EPOLL, JDK) : List.of(IO_URING, EPOLL, JDK);
  }

  /** The name that the {@code backend} option uses. */
  public String optionName() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** Whether it makes Linux's system calls itself. */
  public boolean isLinux() {
    return this == IO_URING || this == EPOLL;
  }
}
