package io.lazyloop.internal.io;

import io.lazyloop.bridge.EpollPoller;
import io.lazyloop.bridge.IoUring;
import io.lazyloop.bridge.KqueuePoller;
import io.lazyloop.bridge.LinuxAbi;
import io.lazyloop.bridge.Poller;
import io.lazyloop.internal.loop.LoopIo;
import io.lazyloop.internal.loop.ParkingIo;
import io.lazyloop.internal.loop.Settings;
import java.util.ArrayList;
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

  /** The most events that one poll returns. */
  private static final int MAX_BATCH = 256;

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

  /**
   * Opens a poller for every loop, or none.
   *
   * @throws UnsupportedOperationException with the reason, if the system refuses
   */
  public List<LoopIo> open(Settings settings) {
    List<LoopIo> opened = new ArrayList<>();
    List<Poller> pollers = new ArrayList<>();
    List<IoUring> rings = new ArrayList<>();
    if (this == JDK) {
      while (opened.size() < settings.loops()) {
        opened.add(new ParkingIo());
      }
      return opened;
    }
    try {
      while (pollers.size() < settings.loops()) {
        if (this == IO_URING) {
          rings.add(IoUring.open(Math.min(MAX_BATCH, settings.queueCapacity())));
        }
        pollers.add(this == KQUEUE ? KqueuePoller.open() : EpollPoller.open());
      }
    } catch (UnsupportedOperationException refused) {
      pollers.forEach(Poller::close);
      rings.forEach(IoUring::close);
      throw refused;
    }
    for (int index = 0; index < pollers.size(); index++) {
      opened.add(
          new Reactor(
              pollers.get(index), rings.isEmpty() ? null : rings.get(index), Waits.DESCRIPTORS));
    }
    return opened;
  }
}
