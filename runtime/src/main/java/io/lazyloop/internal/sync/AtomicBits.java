package io.lazyloop.internal.sync;

import java.util.concurrent.atomic.AtomicLong;

/** A set of small numbers that any thread may change. Whoever clears a bit is told that it did. */
public final class AtomicBits {
  public static final int NONE = -1;

  /** Not an {@code AtomicLongArray}, whose handles cost much more to interpret and to compile. */
  private final AtomicLong[] words;

  public AtomicBits(int size) {
    words = new AtomicLong[Math.ceilDiv(size, Long.SIZE)];
    for (int at = 0; at < words.length; at++) {
      words[at] = new PaddedLong();
    }
  }

  public boolean get(int index) {
    return (words[index / Long.SIZE].get() & 1L << index) != 0;
  }

  public void set(int index) {
    change(index, true);
  }

  /** Returns whether the bit was set. */
  public boolean clear(int index) {
    return change(index, false);
  }

  private boolean change(int index, boolean set) {
    while (true) {
      long word = words[index / Long.SIZE].get();
      long changed = set ? word | 1L << index : word & ~(1L << index);
      if (changed == word) {
        return false;
      }
      if (words[index / Long.SIZE].compareAndSet(word, changed)) {
        return true;
      }
    }
  }

  /** The lowest member that is at least {@code from}, or {@link #NONE}. */
  public int next(int from) {
    long mask = -1L << from;
    for (int at = from / Long.SIZE; at < words.length; at++, mask = -1L) {
      long word = words[at].get() & mask;
      if (word != 0) {
        return at * Long.SIZE + Long.numberOfTrailingZeros(word);
      }
    }
    return NONE;
  }

  public boolean isEmpty() {
    return next(0) == NONE;
  }

  /** Removes and returns the lowest member, or {@link #NONE}. */
  public int claimLowest() {
    int index;
    do {
      index = next(0);
    } while (index != NONE && !clear(index));
    return index;
  }
}
