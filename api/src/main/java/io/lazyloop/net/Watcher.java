package io.lazyloop.net;

import io.lazyloop.internal.Threads;
import io.lazyloop.internal.link.AgentLink;
import java.io.IOException;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A selector and the green thread that serves it. There is one for each loop, shared by all
 * connections and servers, and it ends once none has used it for a second. They never wait for
 * anything but their selector.
 */
final class Watcher {
  private static final long LINGER_MILLIS = 1000;

  // Both guarded by the class.
  private static final @Nullable Watcher[] ALL = new Watcher[AgentLink.loops()];
  private static int turn;

  /** Each key's attachment is its {@link SocketWaiters}. */
  final Selector selector;

  /** Written under the class's monitor. */
  private volatile int users;

  private Watcher(Selector selector) {
    this.selector = selector;
  }

  /** Holds every selector, so that a server has them when it runs out of descriptors. */
  static synchronized void acquireAll(List<Watcher> held) throws IOException {
    for (int loop = 0; loop < ALL.length; loop++) {
      held.add(acquire());
    }
  }

  /** The watcher whose turn it is. The caller must release it. */
  @SuppressWarnings("NonAtomicVolatileUpdate") // The monitor is held.
  static synchronized Watcher acquire() throws IOException {
    int loop = turn;
    turn = (loop + 1) % ALL.length;
    Watcher watcher = ALL[loop];
    if (watcher == null) {
      Watcher made = new Watcher(Selector.open());
      try {
        AgentLink.startOn(
            Threads.virtual("lazyloop-watcher-" + loop, () -> made.watch(loop)), loop);
      } catch (RuntimeException | Error failure) {
        made.selector.close();
        throw failure;
      }
      ALL[loop] = watcher = made;
    }
    watcher.users++;
    return watcher;
  }

  /** It also wakes the selector, whose next turn frees the descriptor of a closed channel. */
  @SuppressWarnings("NonAtomicVolatileUpdate") // The monitor is held.
  void release() {
    synchronized (Watcher.class) {
      users--;
    }
    selector.wakeup();
  }

  @SuppressWarnings("ThreadPriorityCheck") // Virtual threads are not time-sliced.
  private void watch(int loop) {
    while (selector.isOpen()) {
      try {
        if (users > 0) {
          selector.select(Watcher::deliver);
        } else {
          selector.select(Watcher::deliver, LINGER_MILLIS);
          closeIfUnused(loop);
        }
      } catch (IOException | RuntimeException | Error failure) {
        // Every connection depends on this thread, so it outlives even a full heap.
        Log.warn("A selector failed and carries on", failure);
      }
      // A busy selector never parks. Let the woken threads read first, or it reports them again.
      Thread.yield();
    }
  }

  private void closeIfUnused(int loop) throws IOException {
    synchronized (Watcher.class) {
      if (users == 0) {
        ALL[loop] = null;
        selector.close();
      }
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
