package io.lazyloop.internal.io;

import io.lazyloop.bridge.Syscalls;
import java.util.Arrays;

/**
 * A small buffer of the kernel's random bytes, for one thread at a time. Each byte is handed out
 * once.
 */
public final class RandomBytes {
  /** Older bytes are discarded, as two copies of a process snapshot would both hand them out. */
  private static final long MAX_AGE_NANOS = 10_000_000;

  private final byte[] bytes = new byte[256];
  private int left;
  private long filledNanos;

  public boolean isShortOf(int length) {
    return left < length || System.nanoTime() - filledNanos > MAX_AGE_NANOS;
  }

  public void refill(Syscalls syscalls) {
    left = 0;
    left = Math.max(0, syscalls.random(bytes));
    filledNanos = System.nanoTime();
  }

  /** Returns false if there are too few. */
  public boolean take(byte[] target) {
    if (left < target.length) {
      return false;
    }
    left -= target.length;
    System.arraycopy(bytes, left, target, 0, target.length);
    Arrays.fill(bytes, left, left + target.length, (byte) 0);
    return true;
  }
}
