package io.lazyloop.internal.io.poll;

import io.lazyloop.bridge.EpollPoller;
import io.lazyloop.bridge.IoUring;
import io.lazyloop.bridge.KqueuePoller;
import io.lazyloop.bridge.Poller;
import io.lazyloop.internal.io.Backend;
import io.lazyloop.internal.loop.LoopIo;
import io.lazyloop.internal.loop.ParkingIo;
import io.lazyloop.internal.loop.Settings;
import java.util.ArrayList;
import java.util.List;

/** Opens the pollers of a backend. */
public final class Pollers {
  /** The most socket operations that share one system call. */
  private static final int MAX_BATCH = 256;

  private Pollers() {}

  /**
   * Opens a poller for every loop, or none.
   *
   * @throws UnsupportedOperationException with the reason, if the system refuses
   */
  public static List<LoopIo> open(Backend backend, Settings settings) {
    List<LoopIo> opened = new ArrayList<>();
    List<Poller> pollers = new ArrayList<>();
    List<IoUring> rings = new ArrayList<>();
    if (backend == Backend.JDK) {
      while (opened.size() < settings.loops()) {
        opened.add(new ParkingIo());
      }
      return opened;
    }
    try {
      while (pollers.size() < settings.loops()) {
        if (backend == Backend.IO_URING) {
          rings.add(IoUring.open(Math.min(MAX_BATCH, settings.queueCapacity())));
        }
        pollers.add(backend == Backend.KQUEUE ? KqueuePoller.open() : EpollPoller.open());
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
