package io.lazyloop.net;

import static java.nio.channels.SelectionKey.OP_READ;
import static java.nio.channels.SelectionKey.OP_WRITE;

import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The waiters for one socket: a parked reader, a parked writer, and the action of an idle server
 * connection. Whoever takes that action out of its field runs it, and so owns the connection.
 *
 * <pre>
 * held     goIdle              idle
 * idle     ready               held      the action runs on the watcher
 * idle     retire, retireIdle  retired   the action runs on the caller
 * held     retire              retired   the holder learns of it from goIdle
 * retired  goIdle              retired   refused
 * </pre>
 *
 * <p>The selector is level-triggered, so readiness that comes before its waiter is not lost. Read
 * interest stays on after an event, and goes off only when an event finds nobody waiting: requests
 * and responses then alternate without a change of interest.
 */
final class SocketWaiters {
  /** Changes what the selector watches for. */
  interface Interest {
    /** Watches for exactly these operations; {@code added} says that the selector must wake. */
    void watch(int ops, boolean added);
  }

  private final Interest interest;

  // All written under this object's monitor.
  private int watched;
  private @Nullable Runnable idleAction;
  private volatile @Nullable Thread reader;
  private volatile @Nullable Thread writer;
  private volatile boolean retired;
  private boolean closed;

  SocketWaiters(Interest interest) {
    this.interest = interest;
  }

  /** Leaves an action to run once, on input or retirement. False if already retired. */
  synchronized boolean goIdle(Runnable action) {
    if (retired) {
      return false;
    }
    idleAction = action;
    watch(watched | OP_READ);
    return true;
  }

  /** Parks until the operation may be ready, the socket closes, an interrupt or the timeout. */
  void await(int op, long nanos) {
    Thread self = Thread.currentThread();
    synchronized (this) {
      if (closed) {
        return;
      }
      if (waiter(op) != null) {
        throw new IllegalStateException("Two threads use one direction of a connection");
      }
      setWaiter(op, self);
      watch(watched | op);
    }
    LockSupport.parkNanos(this, nanos);
    if (waiter(op) != null) {
      synchronized (this) {
        setWaiter(op, null);
      }
    }
  }

  /** Called by the watcher. */
  void ready(int ops) {
    Runnable action = null;
    synchronized (this) {
      if ((ops & OP_WRITE) != 0) {
        wake(OP_WRITE);
        watch(watched & ~OP_WRITE);
      }
      if ((ops & OP_READ) != 0 && !wake(OP_READ)) {
        action = takeIdleAction();
        if (action == null) {
          watch(watched & ~OP_READ);
        }
      }
    }
    run(action);
  }

  /** Allows no further request, but leaves a current one alone. */
  void retire() {
    Runnable action;
    synchronized (this) {
      retired = true;
      action = takeIdleAction();
    }
    run(action);
  }

  /** Retires only an idle connection. */
  void retireIdle() {
    Runnable action;
    synchronized (this) {
      action = takeIdleAction();
      if (action != null) {
        retired = true;
      }
    }
    run(action);
  }

  /** Ends every wait, once the socket is closed. Returns whether this was the first call. */
  synchronized boolean close() {
    boolean first = !closed;
    closed = true;
    wake(OP_READ);
    wake(OP_WRITE);
    return first;
  }

  boolean isRetired() {
    return retired;
  }

  private @Nullable Runnable takeIdleAction() {
    Runnable action = idleAction;
    idleAction = null;
    return action;
  }

  private boolean wake(int op) {
    Thread thread = waiter(op);
    if (thread == null) {
      return false;
    }
    setWaiter(op, null);
    LockSupport.unpark(thread);
    return true;
  }

  private @Nullable Thread waiter(int op) {
    return op == OP_READ ? reader : writer;
  }

  private void setWaiter(int op, @Nullable Thread thread) {
    if (op == OP_READ) {
      reader = thread;
    } else {
      writer = thread;
    }
  }

  private void watch(int ops) {
    if (ops != watched) {
      boolean added = (ops & ~watched) != 0;
      watched = ops;
      interest.watch(ops, added);
    }
  }

  private static void run(@Nullable Runnable action) {
    if (action != null) {
      action.run();
    }
  }
}
