package io.lazyloop.internal.io.file;

import static io.lazyloop.bridge.Syscalls.CURRENT_POSITION;
import static io.lazyloop.internal.io.HookResult.END_OF_STREAM;
import static io.lazyloop.internal.io.HookResult.PASS;
import static io.lazyloop.internal.io.JdkIo.JDK;

import io.lazyloop.bridge.Syscalls;
import io.lazyloop.internal.io.CarrierBuffers;
import io.lazyloop.internal.io.Io;
import io.lazyloop.internal.io.Offload;
import io.lazyloop.internal.loop.Carrier;
import java.io.FileDescriptor;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * The handlers for reads of files, pipes and devices.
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

  /** Initialises the classes that calls on files need: see {@link Io#initialize}. */
  public static void loadClasses() throws ClassNotFoundException {
    Io.initialize(
        FileKind.class,
        FileOp.class,
        FileOp.Kind.class,
        Offload.Pool.class,
        Pipes.class,
        WaitBudget.class);
  }

  /** A channel's read at the file's own position. */
  public static int intoMemory(FileDescriptor fd, long address, int length) throws IOException {
    return intoMemoryAt(fd, address, length, CURRENT_POSITION);
  }

  /** A channel's read. The channel's close waits for it. */
  public static int intoMemoryAt(FileDescriptor fd, long address, int length, long position)
      throws IOException {
    Carrier carrier = Carrier.ofGreenThread();
    if (carrier == null) {
      return PASS;
    }
    if (BlockingHint.take(carrier, fd)) {
      return readDirect(JDK.number(fd), address, length, position);
    }
    return shouldProbe(fd) ? probe(fd, null, address, length, position) : PASS;
  }

  /** A stream's read, whose arguments nobody has checked yet. */
  public static int intoArray(FileDescriptor fd, byte @Nullable [] array, int offset, int length)
      throws IOException {
    return shouldProbeStream(fd) && holds(array, offset, length)
        ? probe(fd, array, JDK.arrayOffset(offset), length, CURRENT_POSITION)
        : PASS;
  }

  /** A stream's read of one byte. */
  public static int oneByte(FileDescriptor fd) throws IOException {
    if (!shouldProbeStream(fd)) {
      return PASS;
    }
    byte[] one = new byte[1];
    int count = probe(fd, one, JDK.arrayOffset(0), 1, CURRENT_POSITION);
    return count == 1 ? one[0] & 0xff : count;
  }

  /** Whether the range is in the array, and not empty. The JDK deals with any other. */
  static boolean holds(byte @Nullable [] array, int offset, int length) {
    return array != null && offset >= 0 && length > 0 && length <= array.length - offset;
  }

  /** The JDK's hint comes with each read of a process pipe. */
  private static boolean shouldProbeStream(FileDescriptor fd) {
    Carrier carrier = Carrier.ofGreenThread();
    return carrier != null && (BlockingHint.take(carrier, fd) || shouldProbe(fd));
  }

  private static boolean shouldProbe(FileDescriptor fd) {
    FileKind kind = FileKind.of(fd);
    if (kind != FileKind.ORDINARY) {
      return kind == FileKind.POLLABLE;
    }
    CarrierBuffers buffers = CarrierBuffers.ofCurrent();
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

  /** Waits if the read would block. Returns its result if that was on a pipe, and else PASS. */
  private static int probe(
      FileDescriptor fd, byte @Nullable [] array, long offset, int length, long position)
      throws IOException {
    boolean isPollable =
        FileKind.of(fd) == FileKind.POLLABLE || !probeCache(fd, length, position, array != null);
    return isPollable && position == CURRENT_POSITION
        ? Pipes.read(fd, array, offset, length)
        : PASS;
  }

  /** Returns false if the file turns out to be a pipe or a device, which has no page cache. */
  private static boolean probeCache(
      FileDescriptor fd, int length, long position, boolean isStream) {
    try {
      CarrierBuffers buffers = CarrierBuffers.ofCurrent();
      int type = buffers.syscalls.stat(JDK.number(fd));
      if (Syscalls.isOnDisk(type)) {
        long size = type == Syscalls.S_IFREG ? buffers.syscalls.statSize() : Long.MAX_VALUE;
        PageCache.prefetchIfMissing(fd, size, length, position, isStream);
      } else if (type > 0) {
        FileKind.POLLABLE.remember(fd);
        buffers.probesDue = PROBES_AFTER_MISS;
        return false;
      }
    } catch (OutOfMemoryError ignored) {
      // A probe changes nothing, and the read itself may need no heap.
    }
    return true;
  }

  /**
   * A direct channel shares its position with nothing, and its caller holds the lock on it. A read
   * that fails has changed nothing, so the JDK makes it again and reports it in its own words.
   */
  private static int readDirect(int fd, long address, int length, long position) {
    long at =
        position == CURRENT_POSITION ? CarrierBuffers.ofCurrent().syscalls.position(fd) : position;
    int count = at < 0 ? PASS : FileOp.performHinted(FileOp.Kind.READ, fd, address, length, at);
    if (count > 0 && position == CURRENT_POSITION) {
      CarrierBuffers.ofCurrent().syscalls.seek(fd, at + count);
    }
    return count > 0 ? count : count == 0 ? END_OF_STREAM : PASS;
  }
}
