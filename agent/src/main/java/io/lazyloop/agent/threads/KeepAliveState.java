package io.lazyloop.agent.threads;

import java.util.concurrent.atomic.AtomicLong;

/**
 * The handshake between non-daemon green threads and the keeper, which is the platform thread that
 * keeps the JVM alive for them. One word has their number, and whether a keeper is active.
 *
 * <pre>
 * from          event     to              and then
 * n, no keeper  add       n+1, no keeper  the caller starts a keeper
 * n, active     add       n+1, active
 * 1, active     remove    0, active       the caller wakes the keeper
 * n, any        remove    n-1, the same
 * n, no keeper  activate  n, active
 * n, active     activate  the same        the second keeper ends
 * 0, active     retire    0, no keeper    the keeper ends
 * n, active     retire    the same        the keeper waits again
 * </pre>
 *
 * <p>Only a running keeper sets the flag. If its starter did, a second green thread could rely on a
 * keeper that did not exist yet, return from {@code main}, and let the JVM exit.
 */
final class KeepAliveState {
  private static final long ACTIVE = 1;
  private static final long ONE = 2;

  private final AtomicLong word = new AtomicLong();

  /** Returns whether the caller must start a keeper. */
  boolean add() {
    return (word.addAndGet(ONE) & ACTIVE) == 0;
  }

  /** Returns whether the caller must wake the keeper. */
  boolean remove() {
    return word.addAndGet(-ONE) == ACTIVE;
  }

  boolean any() {
    return word.get() >= ONE;
  }

  /** Fails if another keeper is active. */
  boolean activate() {
    for (long seen = word.get(); (seen & ACTIVE) == 0; seen = word.get()) {
      if (word.compareAndSet(seen, seen | ACTIVE)) {
        return true;
      }
    }
    return false;
  }

  /** Fails while a non-daemon green thread lives. */
  boolean retire() {
    return word.compareAndSet(ACTIVE, 0);
  }
}
