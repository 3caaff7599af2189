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
  private Pollers() {}

  /**
   * Opens a poller for every loop, or none.
   *
   * @throws UnsupportedOperationException with the reason, if the system refuses
   */
  public static List<LoopIo> open(Backend backend, Settings settings) {
    List<LoopIo> opened = new ArrayList<>();
    List<Poller> pollers = new ArrayList<>();
    if (backend == Backend.JDK) {
      while (opened.size() < settings.loops()) {
        opened.add(new ParkingIo());
      }
      return opened;
    }
    if (backend == Backend.IO_URING) {
      IoUring.open(1).close(); // The rings for files are opened on demand, and must not be refused.
    }
    try {
      while (pollers.size() < settings.loops()) {
        pollers.add(backend == Backend.KQUEUE ? KqueuePoller.open() : EpollPoller.open());
      }
    } catch (UnsupportedOperationException refused) {
      pollers.forEach(Poller::close);
      throw refused;
    }
    for (Poller poller : pollers) {
      opened.add(new Reactor(poller, Waits.DESCRIPTORS));
    }
    return opened;
  }
}
