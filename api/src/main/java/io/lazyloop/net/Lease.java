package io.lazyloop.net;

import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;

/**
 * The time for which a handler or an exchange may use a connection. It counts the calls in
 * progress, so a call that races with the end of the lease is either refused or found out.
 *
 * <pre>
 * held  enter, exit  held   counts the call
 * held  end          over   reports whether a call is still in progress
 * over  enter        over   refused
 * over  renew        held   a server's next request; a pool makes a new lease instead
 * </pre>
 */
final class Lease {
  private static final int OVER = Integer.MIN_VALUE;
  private static final AtomicIntegerFieldUpdater<Lease> STATE =
      AtomicIntegerFieldUpdater.newUpdater(Lease.class, "state");

  /** The calls in progress, which each caller counts, and {@code OVER}, which the lender writes. */
  private volatile int state;

  Lease(boolean held) {
    state = held ? 0 : OVER;
  }

  /** Begins a call, unless the lease is over. */
  boolean tryEnter() {
    return STATE.getAndUpdate(this, now -> now < 0 ? now : now + 1) >= 0;
  }

  /** Begins a call, or throws if the lease is over. */
  void enter() {
    if (!tryEnter()) {
      throw new IllegalStateException(
          "This connection's handler or exchange has returned; only a send queue may outlast it");
    }
  }

  void exit() {
    STATE.decrementAndGet(this);
  }

  /** Refuses further calls. Returns false if one is in progress. */
  boolean end() {
    return (STATE.getAndUpdate(this, now -> now | OVER) & ~OVER) == 0;
  }

  /** Allows calls again. The last {@link #end} must have returned true. */
  void renew() {
    state = 0;
  }

  boolean isOver() {
    return state < 0;
  }
}
