package io.lazyloop.internal.io.file;

import static io.lazyloop.bridge.Syscalls.CURRENT_POSITION;
import static io.lazyloop.internal.io.HookResult.END_OF_STREAM;
import static io.lazyloop.internal.io.HookResult.PASS;

import io.lazyloop.internal.io.Backend;
import io.lazyloop.internal.io.CarrierBuffers;
import io.lazyloop.internal.io.Io;
import io.lazyloop.internal.io.NativeCode;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Reads that bypass the page cache, and so always wait for the device. io_uring makes one if that
 * frees a carrier which others need. Otherwise it is made in place with relief at once, as on
 * stock.
 */
final class DirectReads {
  /**
   * From so many reads at once, io_uring beat stock's rate on a fast disk. With 16 it gave 0.8 of
   * it, and with 64, 0.9. Reads in place would also soon take every carrier.
   */
  private static final int DEEP_QUEUE = 128;

  /** Stock adds a carrier for each direct read, up to this many. */
  private static final int CROWD = 256;

  /** Written by each green thread as it begins and ends a read, in place or not. */
  private static final AtomicInteger UNDER_WAY = new AtomicInteger();

  private DirectReads() {}

  /** A read that fails has changed nothing, so the JDK makes it again and reports it itself. */
  static int read(int fd, long address, int length, long position) {
    // Without io_uring a worker would block in the carrier's place, at a third of the rate.
    if (Io.backend() != Backend.IO_URING || NativeCode.isInUse()) {
      BlockingHint.relieveNow();
      return PASS;
    }
    long share = WaitBudget.REFUSED;
    int depth = UNDER_WAY.incrementAndGet();
    try {
      if (depth >= DEEP_QUEUE || AsyncRead.freesNeededCarrier()) {
        share = WaitBudget.take(length, CROWD);
      }
      int count =
          share == WaitBudget.REFUSED
              ? readInPlace(fd, address, length, position)
              : readUnmounted(fd, address, length, position);
      return count > 0 ? count : count == 0 ? END_OF_STREAM : PASS;
    } finally {
      UNDER_WAY.decrementAndGet();
      if (share != WaitBudget.REFUSED) {
        WaitBudget.giveBack(share);
      }
    }
  }

  /** The JDK could make this call, but would not say when it has ended. */
  private static int readInPlace(int fd, long address, int length, long position) {
    BlockingHint.relieveNow();
    try (CarrierBuffers buffers = CarrierBuffers.borrow()) {
      return buffers.syscalls.read(fd, address, length, position);
    }
  }

  /** A direct channel shares its position with nothing, and its caller holds the lock on it. */
  private static int readUnmounted(int fd, long address, int length, long position) {
    long at = position;
    if (position == CURRENT_POSITION) {
      try (CarrierBuffers buffers = CarrierBuffers.borrow()) {
        at = buffers.syscalls.position(fd);
      }
    }
    int count =
        at < 0 ? AsyncRead.NOT_MADE : new AsyncRead(fd, null, address, length, at).perform();
    if (count > 0 && position == CURRENT_POSITION) {
      try (CarrierBuffers buffers = CarrierBuffers.borrow()) {
        buffers.syscalls.seek(fd, at + count);
      }
    }
    return count;
  }
}
