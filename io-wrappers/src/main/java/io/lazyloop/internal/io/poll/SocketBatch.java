package io.lazyloop.internal.io.poll;

import io.lazyloop.bridge.IoUring;
import io.lazyloop.bridge.Libc;
import io.lazyloop.bridge.LinuxAbi;
import io.lazyloop.internal.loop.Loop;

/**
 * Socket operations that share one system call. None of them waits, so none outlives the call:
 * there is nothing to cancel, and nothing is tied to the carrier that made it. Only a loop's holder
 * uses it.
 */
public abstract class SocketBatch {
  /**
   * Longer transfers lose more in the processor's caches, waiting their turn, than a call costs.
   */
  public static final int MAX_BYTES = 4096;

  final IoUring ring;

  /** The operations' bytes, one after another. It belongs to the loop, not to any connection. */
  private final long arena;

  private final int arenaBytes;
  private int usedBytes;

  SocketBatch(IoUring ring, int arenaBytes) {
    this.ring = ring;
    this.arenaBytes = arenaBytes;
    arena = Libc.allocate(arenaBytes);
  }

  final boolean hasRoom(int count, int bytes) {
    return count < ring.capacity() && bytes <= arenaBytes - usedBytes;
  }

  final long reserve(int bytes) {
    long address = arena + usedBytes;
    usedBytes += bytes;
    return address;
  }

  /** Submits what is prepared in the ring, and finishes each. */
  final void submit(int count, Loop loop) {
    loop.counters().batched += count;
    for (int left = count; left > 0; ) {
      if (ring.submit(left) <= 0) {
        // The kernel takes no more, perhaps for good. Their threads will make the calls themselves.
        for (; ring.unsubmitted() > 0; left--) {
          finish(ring.withdraw(), -LinuxAbi.EAGAIN, loop);
        }
      }
      for (; ring.next(); left--) {
        finish(ring.tag(), ring.result(), loop);
      }
    }
    usedBytes = 0;
  }

  /** Hands the operation with this tag its count of bytes, or negated {@code errno}. */
  abstract void finish(int tag, int result, Loop loop);
}
