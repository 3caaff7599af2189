package io.lazyloop.internal.loop;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * A loop's runnable tasks: one slot that runs next, then a ring, then an unbounded inbox, together
 * first in, first out. The holder adds anywhere, other threads add to the inbox, and anyone takes.
 *
 * <p>Rejected: a many-producer array queue. It claims a slot and then fills it, and tasks are added
 * on the application's stacks, where an overflow between the two would block the queue for good.
 * Here each addition takes effect in one write.
 */
final class RunQueue {
  /** Room in the ring for a poll's wake-ups, when the heap has none for the nodes of the inbox. */
  private static final int RESERVE = 1024;

  /** Filled by the holder when empty; emptied by anyone. */
  private final AtomicReference<@Nullable Runnable> next = new AtomicReference<>();

  /** Written by the holder; a taker reads its slots first and claims them afterwards. */
  private final @Nullable Runnable[] ring;

  /** Advanced by anyone, with a compare-and-set that claims the slots it passes. */
  private final AtomicLong head = new AtomicLong();

  /** Advanced by the holder, after it has filled the slot. */
  private final AtomicLong tail = new AtomicLong();

  private final ConcurrentLinkedQueue<Runnable> inbox = new ConcurrentLinkedQueue<>();
  private final int capacity;

  /** Holder. Slots below this are null, so that the ring keeps no thread alive. */
  private long cleared;

  RunQueue(int capacity) {
    this.capacity = capacity;
    ring = new Runnable[2 * Math.max(capacity, RESERVE)];
  }

  /** Any thread. */
  void post(Runnable task) {
    inbox.add(task);
  }

  /** Holder. Takes the run-next slot if it is free, and otherwise the tail. */
  void addNext(Runnable task) {
    if (next.get() == null) {
      next.setRelease(task);
    } else {
      add(task);
    }
  }

  /** Holder. */
  void add(Runnable task) {
    if (size() >= capacity || !inbox.isEmpty()) {
      try {
        inbox.add(task);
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
  void refill() {
    if (size() <= capacity / 2) {
      fill();
    }
  }

  private void fill() {
    for (Runnable task; !inbox.isEmpty() && size() < capacity && (task = inbox.poll()) != null; ) {
      append(task);
    }
  }

  /** Any thread. */
  @Nullable Runnable takeNext() {
    return next.get() == null ? null : next.getAndSet(null);
  }

  /** Holder. The oldest task in the ring. */
  @Nullable Runnable take() {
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
  void clearTaken() {
    for (long first = head.get(); cleared < first; cleared++) {
      ring[slot(cleared)] = null;
    }
  }

  /**
   * Holder of this queue. Moves the older half of the tasks by which another queue is the longer.
   *
   * @param evenNext whether to take the victim's run-next task, if it has no other
   */
  int stealFrom(RunQueue victim, boolean evenNext) {
    clearTaken();
    long end = tail.getPlain();
    int own = (int) (end - cleared);
    while (true) {
      long first = victim.head.get();
      int count = (int) Math.min((victim.tail.get() - first - own + 1) / 2, capacity - own);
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
    return own > 0 ? 0 : stealBeyondRing(victim, evenNext);
  }

  /** The inbox does not know its length. What is taken too much can be stolen back. */
  private int stealBeyondRing(RunQueue victim, boolean evenNext) {
    int count = 0;
    for (Runnable task; count <= capacity / 8 && (task = victim.inbox.poll()) != null; count++) {
      append(task);
    }
    Runnable task = count == 0 && evenNext ? victim.takeNext() : null;
    if (task == null) {
      return count;
    }
    append(task);
    return 1;
  }

  /** Holder. Moves the ring and the inbox, and loses none if memory runs out. */
  void drainTo(Queue<Runnable> target, boolean wakeUpsToo) {
    for (int kept = 0; kept < size(); fill()) {
      Runnable task = take();
      if (task instanceof WakeUp && !wakeUpsToo) {
        append(task);
        kept++;
      } else if (task != null) {
        try {
          target.add(task);
        } catch (OutOfMemoryError full) {
          append(task);
          return;
        }
      }
    }
  }

  private int slot(long position) {
    return (int) position & (ring.length - 1);
  }

  /** Any thread. The tasks in the ring: up to its capacity, however many more the inbox has. */
  int size() {
    long first = head.get();
    return (int) (tail.get() - first);
  }

  /** Any thread. Walks the inbox. */
  long depth() {
    return (long) size() + inbox.size() + (hasNext() ? 1 : 0);
  }

  /** How many tasks have ever entered the ring. */
  long entered() {
    return tail.get();
  }

  /** How many tasks have ever left the ring. */
  long left() {
    return head.get();
  }

  /** Holder. Whether the reserve is untouched, so that more wake-ups are sure to find room. */
  boolean hasReserve() {
    return size() <= capacity;
  }

  boolean hasNext() {
    return next.get() != null;
  }

  boolean isEmpty() {
    return !hasNext() && size() == 0 && inbox.isEmpty();
  }
}
