package io.lazyloop.internal.loop;

import java.util.concurrent.atomic.AtomicLong;

/**
 * The right to poll a loop, to touch its timers and to add to its run queue.
 *
 * <pre>
 * from      to        by        when
 * held(n)   open(n+1) holder    a slice begins, and the carrier keeps the new ticket
 * open(n)   held(n)   carrier   the slice needs the loop for a moment, or has ended
 * held(n)   open(n)   carrier   that moment is over
 * open(n)   held(n)   watchdog  relief: a spare is now the holder
 * </pre>
 *
 * The word is twice the slice's number, less one while open. After relief only a later slice opens
 * it again, so the relieved carrier's ticket never matches: that is how it learns of its relief.
 */
final class Token {
  private final AtomicLong word = new AtomicLong();

  /** Lets go for a new slice, and returns the ticket that takes the token back. */
  long open() {
    long ticket = word.getPlain() + 1;
    word.setRelease(ticket);
    return ticket;
  }

  /** Takes the token, unless somebody else has taken it with this ticket. */
  boolean tryHold(long ticket) {
    return word.compareAndSet(ticket, ticket + 1);
  }

  /** Lets go again within the same slice. */
  void reopen(long ticket) {
    word.setRelease(ticket);
  }

  /** The ticket of the running slice if {@link #isOpen}; it changes with every slice. */
  long peek() {
    return word.get();
  }

  static boolean isOpen(long word) {
    return (word & 1) != 0;
  }

  long slices() {
    return word.get() / 2;
  }
}
