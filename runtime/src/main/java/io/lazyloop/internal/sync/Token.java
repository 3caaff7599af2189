package io.lazyloop.internal.sync;

import java.util.concurrent.atomic.AtomicLong;

/**
 * The right to poll a loop, to touch its timers and to add to its run queue.
 *
 * <pre>
 * from         to           by        when
 * held(n)      open(n+1)    holder    a slice begins, and the carrier keeps the new ticket
 * open(n)      held(n)      carrier   the slice needs the loop for a moment, or has ended
 * held(n)      open(n)      carrier   that moment is over
 * open(n)      borrowed(n)  another   a loop or the watchdog serves this one during a slow slice
 * borrowed(n)  open(n)      borrower  it has done so
 * borrowed(n)  held(n)      watchdog  relief: a spare is now the holder
 * </pre>
 *
 * The word is twice the slice's number, less one while open, and the negated ticket while borrowed.
 * After relief only a later slice opens it again, so the relieved carrier's ticket never matches:
 * that is how it learns of its relief.
 */
public final class Token {
  private final AtomicLong word = new PaddedLong();

  /** Lets go for a new slice, and returns the ticket that takes the token back. */
  public long open() {
    long ticket = word.getPlain() + 1;
    word.setRelease(ticket);
    return ticket;
  }

  /** Takes the token, unless somebody else has it or has had it for another slice. */
  public boolean tryHold(long ticket) {
    return word.compareAndSet(ticket, ticket + 1);
  }

  /** Makes the caller the holder until it calls {@link #reopen} or {@link #takeForGood}. */
  public boolean tryBorrow(long ticket) {
    return word.compareAndSet(ticket, -ticket);
  }

  /** Lets go again within the same slice. */
  public void reopen(long ticket) {
    word.setRelease(ticket);
  }

  public void takeForGood(long ticket) {
    word.set(ticket + 1);
  }

  /** The ticket of the running slice, or 0 while the loop's own carrier holds it. */
  public long runningTicket() {
    long seen = word.get();
    return (seen & 1) == 0 ? 0 : Math.abs(seen);
  }

  public long slices() {
    return Math.abs(word.get()) / 2;
  }
}
