package io.lazyloop.internal.io.file;

import static io.lazyloop.bridge.Syscalls.CURRENT_POSITION;
import static io.lazyloop.internal.io.JdkIo.JDK;

import io.lazyloop.bridge.Libc;
import io.lazyloop.bridge.LinuxAbi;
import io.lazyloop.internal.io.CarrierBuffers;
import io.lazyloop.internal.io.Completion;
import java.io.FileDescriptor;
import org.jspecify.annotations.Nullable;

/**
 * Makes a thread wait, unmounted, until the bytes that it is about to read are in the page cache.
 * The JDK then makes the read itself. Nothing here moves a file's position or hands out a byte, so
 * a read stays one system call, and a close need not wait for it.
 */
final class PageCache {
  /** Only the start of a longer read is probed, because a probe copies what it finds. */
  private static final int PROBE_BYTES = 16 << 10;

  private static final int SINK_BYTES = 1 << 20;

  /** The least share of the budget. It lets 256 threads wait, as many as stock has carriers. */
  private static final long LEAST_SHARE_BYTES = 256 << 10;

  /** Stock adds no carrier for a buffered read, so only a few threads of a batch are in one. */
  private static final int CROWD = 4;

  /**
   * The one buffer that all prefetches write to and nobody reads, or 0. Written by the first thread
   * that needs it; a race only allocates another.
   */
  private static volatile long sink;

  private PageCache() {}

  /**
   * Returns at once if the bytes are there, or if the thread may not wait.
   *
   * @param isStream whether the file can be closed during the call, which a channel prevents
   */
  static void prefetchIfMissing(
      FileDescriptor fd, long fileSize, int length, long position, boolean isStream) {
    int number = JDK.number(fd);
    long start;
    int wanted;
    try (CarrierBuffers buffers = CarrierBuffers.borrow()) {
      start = position == CURRENT_POSITION ? buffers.syscalls.position(number) : position;
      if (start < 0 || start >= fileSize) {
        return;
      }
      wanted = (int) Math.min(length, fileSize - start);
      int probed = Math.min(wanted, PROBE_BYTES);
      int found = buffers.syscalls.readCached(number, buffers.buffer, probed, start);
      if (found < 0 && found != -LinuxAbi.EAGAIN) {
        FileKind.OPAQUE.remember(fd);
        return;
      }
      if (found == probed) {
        return;
      }
      buffers.probesDue = FileReads.PROBES_AFTER_MISS;
    }
    // A thread that reads a file in sequence may keep all of it, as Files.readAllLines does.
    long held = position == CURRENT_POSITION ? Math.max(length, fileSize) : length;
    long share = WaitBudget.take(Math.max(held, LEAST_SHARE_BYTES), CROWD);
    if (share != WaitBudget.REFUSED) {
      try {
        prefetch(number, isStream ? fd : null, start, start + wanted);
      } finally {
        WaitBudget.giveBack(share);
      }
    }
  }

  private static void prefetch(int number, @Nullable FileDescriptor stream, long start, long end) {
    if (Completion.isPinned()) {
      return; // The thread may be loading a class that the hand-off itself needs.
    }
    if (sink == 0) {
      sink = Libc.allocate(SINK_BYTES);
    }
    int count = 1;
    for (long at = start; at < end && count > 0; at += count) {
      int length = (int) Math.min(end - at, SINK_BYTES);
      count = new AsyncRead(number, stream, sink, length, at).perform();
    }
  }
}
