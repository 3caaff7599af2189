package io.lazyloop.internal.io.file;

import static io.lazyloop.bridge.Syscalls.CURRENT_POSITION;
import static io.lazyloop.internal.io.HookResult.PASS;
import static io.lazyloop.internal.io.JdkIo.JDK;

import io.lazyloop.bridge.Syscalls;
import io.lazyloop.internal.io.CarrierBuffers;
import io.lazyloop.internal.io.Io;
import io.lazyloop.internal.io.NativeCode;
import io.lazyloop.internal.loop.Carrier;
import java.io.FileDescriptor;

/**
 * The handlers for reads of files, pipes and devices. Only a read that waits for a disk unmounts
 * its thread. A read of an empty pipe is made in place, with relief at once.
 *
 * <p>To probe whether a read would block costs more than a small cached read itself. So a carrier
 * probes at intervals, and on every read for a while after one that would have blocked. A read that
 * is not probed runs in place, as on stock, and gets relief if it lasts.
 */
public final class FileReads {
  /** A probe is up to three system calls, so this holds probing to about 1% of a carrier's time. */
  private static final long PROBE_INTERVAL_NANOS = 250_000;

  // After this many reads within one interval, even the clock is read only now and then.
  private static final int DENSE_READS = 16;
  private static final int READS_PER_CLOCK_READ = 8;

  /** Together these probes cost less than the miss that brought them about. */
  static final int PROBES_AFTER_MISS = 32;

  private FileReads() {}

  /** Initialises the classes that reads need: see {@link Io#initialize}. */
  public static void loadClasses() throws ClassNotFoundException {
    Io.initialize(FileKind.class, AsyncRead.class, DirectReads.class, WaitBudget.class);
  }

  /** A channel's read at the file's own position. */
  public static int intoMemory(FileDescriptor fd, long address, int length) {
    return intoMemoryAt(fd, address, length, CURRENT_POSITION);
  }

  /** A channel's read, which has the hint if it is direct. The channel's close waits for it. */
  public static int intoMemoryAt(FileDescriptor fd, long address, int length, long position) {
    if (BlockingHint.take()) {
      return DirectReads.read(JDK.number(fd), address, length, position);
    }
    if (shouldProbe(fd)) {
      probe(fd, length, position, false);
    }
    return PASS;
  }

  /** Precedes a stream's read, which has the hint if it is of a process or standard input. */
  public static void beforeStreamRead(FileDescriptor fd, int length) {
    if (BlockingHint.take()) {
      BlockingHint.relieveUnlessReady(fd, false);
    } else if (length > 0 && shouldProbe(fd)) {
      probe(fd, length, CURRENT_POSITION, true);
    }
  }

  /** The same for a read of one byte. */
  public static void beforeByteRead(FileDescriptor fd) {
    beforeStreamRead(fd, 1);
  }

  private static boolean shouldProbe(FileDescriptor fd) {
    if (Carrier.ofGreenThread() == null) {
      return false;
    }
    FileKind kind = FileKind.of(fd);
    if (kind != FileKind.ORDINARY) {
      return kind == FileKind.POLLABLE;
    }
    try (CarrierBuffers buffers = CarrierBuffers.borrow()) {
      return isProbeDue(buffers);
    }
  }

  private static boolean isProbeDue(CarrierBuffers buffers) {
    int due = buffers.probesDue--;
    if (due > 0) {
      return true;
    }
    if (due < -DENSE_READS && due % READS_PER_CLOCK_READ != 0) {
      return false;
    }
    long now = System.nanoTime();
    if (now - buffers.nextProbeNanos < 0) {
      return false;
    }
    buffers.probesDue = 0;
    buffers.nextProbeNanos = now + PROBE_INTERVAL_NANOS;
    return true;
  }

  private static void probe(FileDescriptor fd, int length, long position, boolean isStream) {
    try {
      if (FileKind.of(fd) == FileKind.POLLABLE || !probeCache(fd, length, position, isStream)) {
        BlockingHint.relieveUnlessReady(fd, false);
      }
    } catch (OutOfMemoryError ignored) {
      // A probe changes nothing, and the read itself may need no heap.
    }
  }

  /** Returns false if the file turns out to be a pipe or a device, which has no page cache. */
  private static boolean probeCache(
      FileDescriptor fd, int length, long position, boolean isStream) {
    int type;
    long size;
    try (CarrierBuffers buffers = CarrierBuffers.borrow()) {
      type = buffers.syscalls.stat(JDK.number(fd));
      if (type > 0 && !Syscalls.isOnDisk(type)) {
        FileKind.POLLABLE.remember(fd);
        buffers.probesDue = PROBES_AFTER_MISS;
        return false;
      }
      size = type == Syscalls.S_IFREG ? buffers.syscalls.statSize() : Long.MAX_VALUE;
    }
    if (type > 0 && !NativeCode.isInUse() && AsyncRead.freesNeededCarrier()) {
      PageCache.prefetchIfMissing(fd, size, length, position, isStream);
    }
    return true;
  }
}
