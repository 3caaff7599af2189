package io.lazyloop.net;

import io.lazyloop.internal.link.AgentLink;
import java.io.IOException;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A selector and the green thread that serves it. There is one for each loop, shared by every
 * connection of the JVM, and like the loops they never end. They run no user code and never wait
 * for anything but their selector.
 */
final class Watcher {
  /** Guarded by the class. */
  private static final @Nullable Watcher[] ALL = new Watcher[AgentLink.loops()];

  /** Raised by whoever opens a connection. */
  private static final AtomicInteger TURN = new AtomicInteger();

  private final Selector selector;

  private Watcher(Selector selector) {
    this.selector = selector;
  }

  /** Opens every selector now, while there are descriptors for them. */
  static void startAll() throws IOException {
    for (int loop = 0; loop < ALL.length; loop++) {
      of(loop);
    }
  }

  /** The selector that the next connection should register with, attaching its waiters. */
  static Selector nextSelector() throws IOException {
    return of(Math.floorMod(TURN.getAndIncrement(), ALL.length)).selector;
  }

  private static synchronized Watcher of(int loop) throws IOException {
    Watcher watcher = ALL[loop];
    if (watcher == null) {
      watcher = new Watcher(Selector.open());
      try {
        AgentLink.startOn(Background.VIRTUAL.unstarted("watcher-" + loop, watcher::watch), loop);
      } catch (RuntimeException | Error failure) {
        watcher.selector.close();
        throw failure;
      }
      ALL[loop] = watcher;
    }
    return watcher;
  }

  @SuppressWarnings("ThreadPriorityCheck") // Virtual threads are not time-sliced.
  private void watch() {
    while (true) {
      try {
        selector.select(Watcher::deliver);
      } catch (IOException | RuntimeException | Error failure) {
        // Every connection depends on this thread, so it outlives even a full heap.
        Log.warn("A selector failed and carries on", failure);
      }
      // A busy selector never parks. Let the woken threads read first, or it reports them again.
      Thread.yield();
    }
  }

  private static void deliver(SelectionKey key) {
    try {
      ((SocketWaiters) key.attachment()).ready(key.readyOps());
    } catch (CancelledKeyException closed) {
      // The closer wakes the waiters.
    }
  }
}
