package io.lazyloop.internal.io;

import io.lazyloop.bridge.Syscalls;
import java.util.Arrays;

/**
 * A small stock of the kernel's random bytes, for one thread at a time. Each byte is handed out
 * once.
 */
public final class RandomBytes {
  /** Limits what two copies of a snapshot of the process could both hand out. */
  private static final long SHELF_LIFE_NANOS = 10_000_000;

  private final byte[] stock = new byte[256];
  private int left;
  private long filledNanos;

  public boolean isShortOf(int length) {
    return left < length || System.nanoTime() - filledNanos > SHELF_LIFE_NANOS;
  }

  public void refill(Syscalls syscalls) {
    left = 0;
    left = Math.max(0, syscalls.random(stock));
    filledNanos = System.nanoTime();
  }

  /** Returns false if there are too few. */
  public boolean take(byte[] target) {
    if (left < target.length) {
      return false;
    }
    left -= target.length;
    System.arraycopy(stock, left, target, 0, target.length);
    Arrays.fill(stock, left, left + target.length, (byte) 0);
    return true;
  }
}
