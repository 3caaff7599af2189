package io.lazyloop.agent.threads;

import java.util.concurrent.atomic.AtomicLong;

/**
 * The handshake between the green threads that hold the JVM open and the keeper that does it for
 * them. One word has the number of holds, and whether a keeper is on duty.
 *
 * <pre>
 * from          event     to            and then
 * n, no keeper  add       n+1, no keeper  the caller starts a keeper
 * n, on duty    add       n+1, on duty
 * 1, on duty    remove    0, on duty      the caller wakes the keeper
 * n, any        remove    n-1, the same
 * n, no keeper  takeDuty  n, on duty
 * n, on duty    takeDuty  the same        the spare keeper ends
 * 0, on duty    leaveDuty 0, no keeper    the keeper ends
 * n, on duty    leaveDuty the same        the keeper waits again
 * </pre>
 *
 * <p>Only a running keeper sets the flag. If its starter did, a second holder could rely on a
 * thread that did not exist yet, return from {@code main}, and let the JVM exit.
 */
final class KeepAliveState {
  private static final long ON_DUTY = 1;
  private static final long ONE = 2;

  private final AtomicLong word = new AtomicLong();

  /** Returns whether the caller must start a keeper. */
  boolean add() {
    return (word.addAndGet(ONE) & ON_DUTY) == 0;
  }

  /** Returns whether the caller must wake the keeper. */
  boolean remove() {
    return word.addAndGet(-ONE) == ON_DUTY;
  }

  boolean any() {
    return word.get() >= ONE;
  }

  /** Fails if another keeper is on duty. */
  boolean takeDuty() {
    for (long seen = word.get(); (seen & ON_DUTY) == 0; seen = word.get()) {
      if (word.compareAndSet(seen, seen | ON_DUTY)) {
        return true;
      }
    }
    return false;
  }

  /** Fails if there is a hold. */
  boolean leaveDuty() {
    return word.compareAndSet(ON_DUTY, 0);
  }
}
