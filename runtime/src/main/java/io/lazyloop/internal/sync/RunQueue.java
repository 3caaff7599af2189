package io.lazyloop.internal.sync;

import io.lazyloop.internal.jdk.NotInlined;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Runnable tasks, first in, first out: a ring, and then an unbounded inbox. The loop's holder adds
 * anywhere, other threads add to the inbox, and anyone takes.
 *
 * <p>Rejected: a many-producer array queue. It claims a slot and then fills it, and tasks are added
 * on the application's stacks, where an overflow between the two would block the queue for good.
 * Here each addition takes effect in one write.
 */
public final class RunQueue {
  /** Room in the ring for a poll's wake-ups, when the heap has none for the nodes of the inbox. */
  private static final int RESERVE = 1024;

  /** Written by the holder; a taker reads its slots first and claims them afterwards. */
  private final @Nullable Runnable[] ring;

  /** Advanced by anyone, with a compare-and-set that claims the slots it passes. */
  private final AtomicLong head = new PaddedLong();

  /** Advanced by the holder, after it has filled the slot. */
  private final AtomicLong tail = new PaddedLong();

  private final Inbox inbox = new Inbox();

  /**
   * Set by whoever has added to the inbox; cleared by the holder before it empties that. One read
   * of this takes the place of a walk through the inbox, in every slice.
   */
  private volatile boolean posted;

  private final int capacity;

  /** Holder. Slots below this are null, so that the ring keeps no thread alive. */
  private long cleared;

  // Holder. The tasks before this position were in the ring at that time.
  private long markedPosition;
  private long markedNanos;

  public RunQueue(int capacity) {
    this.capacity = capacity;
    ring = new Runnable[2 * Math.max(capacity, RESERVE)];
  }

  /** Any thread. */
  @NotInlined
  public void post(Runnable task) {
    try {
      inbox.add(task);
    } finally {
      if (!posted) {
        posted = true;
      }
    }
  }

  /** Holder. */
  public void add(Runnable task) {
    if (size() >= capacity || posted) {
      try {
        post(task);
        return;
      } catch (OutOfMemoryError full) {
        if (size() >= ring.length) {
          throw full;
        }
      }
    }
    append(task);
  }

  private void append(Runnable task) {
    long end = tail.getPlain();
    if (end - cleared >= ring.length) {
      clearTaken();
    }
    ring[slot(end)] = task;
    tail.setRelease(end + 1);
  }

  /** Holder. Once the ring is half empty, moves from the inbox what it has room for. */
  public void refill() {
    if (posted && size() <= capacity / 2) {
      fill();
    }
  }

  @NotInlined
  private void fill() {
    posted = false;
    for (Runnable task; (task = inbox.poll()) != null; ) {
      append(task);
      if (size() >= capacity) {
        if (!inbox.isEmpty()) {
          posted = true;
        }
        break;
      }
    }
  }

  /** Holder, before each slice. How long the oldest task has waited at least, or 0. */
  public long waitedNanos(long now) {
    if (head.get() >= markedPosition) {
      markWaiting(now);
    }
    return now - markedNanos;
  }

  /** Holder. Whatever is in the ring has been waiting since then. */
  public void markWaiting(long sinceNanos) {
    markedPosition = tail.getPlain();
    markedNanos = sinceNanos;
  }

  /** Holder. The oldest task in the ring. */
  public @Nullable Runnable take() {
    for (long first; (first = head.get()) < tail.getPlain(); ) {
      Runnable task = ring[slot(first)];
      if (head.compareAndSet(first, first + 1)) {
        clearTaken();
        return task;
      }
    }
    clearTaken();
    return null;
  }

  /** Holder. */
  public void clearTaken() {
    for (long first = head.get(); cleared < first; cleared++) {
      ring[slot(cleared)] = null;
    }
  }

  /**
   * Holder of this queue. Moves the older half of another queue's tasks, and returns how many.
   *
   * @param outright whether to ignore this queue's own length, and to take even the last task; if
   *     not, it moves half of the difference between the rings
   */
  @NotInlined
  public int stealFrom(RunQueue victim, boolean outright) {
    clearTaken();
    long end = tail.getPlain();
    int own = (int) (end - cleared);
    while (true) {
      long first = victim.head.get();
      long surplus = victim.tail.get() - first - (outright ? 0 : own);
      int count = (int) Math.min((surplus + 1) / 2, capacity - own);
      if (count <= 0) {
        break;
      }
      for (int i = 0; i < count; i++) {
        ring[slot(end + i)] = victim.ring[victim.slot(first + i)];
      }
      if (victim.head.compareAndSet(first, first + count)) {
        tail.setRelease(end + count);
        return count;
      }
      for (int i = 0; i < count; i++) {
        ring[slot(end + i)] = null;
      }
    }
    return outright && own < capacity ? stealBeyondRing(victim) : 0;
  }

  /** The inbox does not know its length. What is taken too much can be stolen back. */
  @NotInlined
  private int stealBeyondRing(RunQueue victim) {
    int count = 0;
    for (Runnable task;
        victim.posted && count <= capacity / 8 && (task = victim.inbox.poll()) != null;
        count++) {
      append(task);
    }
    return count;
  }

  private int slot(long position) {
    return (int) position & (ring.length - 1);
  }

  /** Any thread. The tasks in the ring: up to its capacity, however many more the inbox has. */
  public int size() {
    long first = head.get();
    return (int) (tail.get() - first);
  }

  /** Any thread. Walks the inbox. */
  public long depth() {
    return (long) size() + inbox.size();
  }

  /** How many tasks have ever entered the ring. */
  public long entered() {
    return tail.get();
  }

  /** How many tasks have ever left the ring. */
  public long left() {
    return head.get();
  }

  /** Holder. Whether the reserve is untouched, so that more wake-ups are sure to find room. */
  public boolean hasReserve() {
    return size() <= capacity;
  }

  /** After a thief has emptied the inbox, this is false until the next {@link #refill}. */
  public boolean isEmpty() {
    return !posted && size() <= 0;
  }
}
