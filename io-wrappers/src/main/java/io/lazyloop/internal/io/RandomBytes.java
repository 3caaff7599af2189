package io.lazyloop.internal.io;

import io.lazyloop.bridge.Syscalls;
import java.util.Arrays;

/**
 * The kernel's random bytes, for one thread at a time. A burst of requests shares system calls, but
 * only within one millisecond of the wall clock: every copy of a snapshot of the process would hand
 * out bytes that were kept for longer. The monotonic clock will not do, as a restore may hold it.
 */
public final class RandomBytes {
  private final byte[] kept = new byte[256];
  private int left;
  private long lastMillis;

  /** Returns false if the kernel refuses. */
  public boolean fill(byte[] target) {
    long now = System.currentTimeMillis();
    if (now != lastMillis || target.length > kept.length) {
      left = 0;
      lastMillis = now;
      return askKernel(target);
    }
    if (left < target.length) {
      if (!askKernel(kept)) {
        return false;
      }
      left = kept.length;
    }
    left -= target.length;
    System.arraycopy(kept, left, target, 0, target.length);
    Arrays.fill(kept, left, left + target.length, (byte) 0);
    return true;
  }

  private static boolean askKernel(byte[] target) {
    try (Syscalls syscalls = new Syscalls()) {
      return syscalls.random(target);
    }
  }
}
