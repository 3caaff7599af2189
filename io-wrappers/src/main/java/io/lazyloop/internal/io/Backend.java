package io.lazyloop.internal.io;

import io.lazyloop.bridge.LinuxAbi;
import java.util.List;
import java.util.Locale;

/** What polls the sockets. */
public enum Backend {
  /** epoll for readiness, with batched sockets and asynchronous files. */
  IO_URING,
  EPOLL,
  KQUEUE,
  /** The JDK's own poller; the loops only schedule. */
  JDK;

  /**
   * What {@code auto} tries, best first. kqueue has not run on a BSD kernel, so it must be named.
   */
  public static List<Backend> preferred() {
    return LinuxAbi.SUPPORTED ? List.of(IO_URING, EPOLL, JDK) : List.of(JDK);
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
