package io.lazyloop.internal.io.file;

import static io.lazyloop.bridge.Syscalls.CURRENT_POSITION;
import static io.lazyloop.internal.io.HookResult.END_OF_STREAM;
import static io.lazyloop.internal.io.HookResult.PASS;
import static io.lazyloop.internal.io.JdkIo.JDK;

import io.lazyloop.bridge.Libc;
import io.lazyloop.bridge.LinuxAbi;
import io.lazyloop.internal.io.Backend;
import io.lazyloop.internal.io.CarrierBuffers;
import io.lazyloop.internal.io.Io;
import io.lazyloop.internal.io.Offload;
import io.lazyloop.internal.loop.Carrier;
import java.io.FileDescriptor;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Reads of files: from the page cache at once, and otherwise as a {@link FileOp}. A read that fails
 * has changed nothing, so it is left to the JDK to make again and report in its own words.
 */
public final class FileReads {
  /** Bounds the native memory behind one read into an array. */
  private static final int MAX_COLD_BYTES = 1024 * 1024;

  private FileReads() {}

  /** Initialises the classes that calls on files need: see {@link Io#initialize}. */
  public static void loadClasses() throws ClassNotFoundException {
    Io.initialize(FileKind.class, FileOp.class, FileOp.Kind.class, Offload.Pool.class);
  }

  /** A channel's read at the file's own position. */
  public static int intoMemory(FileDescriptor fd, long address, int length) throws IOException {
    return intoMemoryAt(fd, address, length, CURRENT_POSITION);
  }

  /**
   * A channel's read. The channel orders reads at its position, and its close waits for them all.
   */
  public static int intoMemoryAt(FileDescriptor fd, long address, int length, long position)
      throws IOException {
    Carrier carrier = Carrier.ofGreenThread();
    if (carrier == null) {
      return PASS;
    }
    if (Blocking.isExpected(carrier, fd)) {
      int count = readDirect(JDK.number(fd), address, length, position);
      return count > 0 ? count : count == 0 ? END_OF_STREAM : PASS;
    }
    Carrier.spendBudget();
    FileKind kind = FileKind.of(fd);
    if (kind == FileKind.CACHED) {
      return CarrierBuffers.ofCurrent().hits.trusts(System.identityHashCode(fd), length)
          ? PASS
          : readFully(fd, null, address, length, position);
    }
    return kind == FileKind.STREAM && position == CURRENT_POSITION
        ? Pipes.read(JDK.number(fd), null, address, length)
        : PASS;
  }

  /** A stream's read, whose arguments nobody has checked yet. */
  public static int intoArray(FileDescriptor fd, byte @Nullable [] array, int offset, int length)
      throws IOException {
    Carrier carrier = Carrier.ofGreenThread();
    if (carrier == null
        || array == null
        || offset < 0
        || length <= 0
        || length > array.length - offset) {
      return PASS;
    }
    carrier.expectsToBlock = false;
    FileKind kind = FileKind.of(fd);
    if (kind == FileKind.STREAM) {
      return Pipes.read(JDK.number(fd), array, JDK.arrayOffset(offset), length);
    }
    Carrier.spendBudget();
    if (kind == FileKind.OPAQUE) {
      return PASS;
    }
    // Keeps the parts of one read together. Closing takes this monitor too, so the number stays
    // ours.
    synchronized (fd) {
      return fd.valid()
          ? readFully(fd, array, JDK.arrayOffset(offset), length, CURRENT_POSITION)
          : PASS;
    }
  }

  /** A stream's read of one byte. */
  public static int oneByte(FileDescriptor fd) throws IOException {
    if (Carrier.ofGreenThread() == null) {
      return PASS;
    }
    byte[] one = new byte[1];
    int count = intoArray(fd, one, 0, 1);
    return count == 1 ? one[0] & 0xff : count;
  }

  /** As on stock, it comes up short only at the end of the file, or of what can be read. */
  private static int readFully(
      FileDescriptor fd, @Nullable Object base, long offset, int length, long position) {
    int number = JDK.number(fd);
    int total = 0;
    while (total < length) {
      long at = position == CURRENT_POSITION ? position : position + total;
      int count = readCached(number, base, offset + total, length - total, at);
      if (count == -LinuxAbi.EAGAIN) {
        CarrierBuffers.ofCurrent().hits.missed();
        count = readCold(number, base, offset + total, length - total, at);
      } else if (count < 0 && total == 0) {
        FileKind.OPAQUE.remember(fd, number);
      }
      if (count <= 0) {
        return total > 0 ? total : count == 0 ? END_OF_STREAM : PASS;
      }
      total += count;
    }
    return total;
  }

  private static int readCached(
      int fd, @Nullable Object base, long offset, int length, long position) {
    CarrierBuffers scratch = CarrierBuffers.ofCurrent();
    if (base == null) {
      return scratch.syscalls.readCached(fd, offset, length, position);
    }
    int count =
        scratch.syscalls.readCached(
            fd, scratch.buffer, Math.min(length, CarrierBuffers.BUFFER_BYTES), position);
    if (count > 0) {
      JDK.copyOut(scratch.buffer, base, offset, count);
    }
    return count;
  }

  /**
   * io_uring cannot move a file's own position, and moving it afterwards could hand the same bytes
   * to another reader. So the first read only fills the cache, and the kernel moves the position
   * itself.
   */
  private static int readCold(
      int fd, @Nullable Object base, long offset, int length, long position) {
    if (position == CURRENT_POSITION && Io.backend() == Backend.IO_URING) {
      long at = CarrierBuffers.ofCurrent().syscalls.position(fd);
      if (at >= 0 && readElsewhere(fd, base, offset, length, at, false) >= 0) {
        int count = readCached(fd, base, offset, length, position);
        if (count != -LinuxAbi.EAGAIN) {
          return count;
        }
      }
    }
    return readElsewhere(fd, base, offset, length, position, true);
  }

  private static int readElsewhere(
      int fd, @Nullable Object base, long offset, int length, long position, boolean keep) {
    if (base == null && keep) {
      return FileOp.perform(FileOp.Kind.READ, fd, offset, length, position);
    }
    int size = Math.min(length, MAX_COLD_BYTES);
    long buffer = Libc.allocate(size);
    // Not freed if the wait is thrown out of: the kernel might still write to it.
    int count = FileOp.perform(FileOp.Kind.READ, fd, buffer, size, position);
    if (keep && count > 0) {
      JDK.copyOut(buffer, base, offset, count);
    }
    Libc.free(buffer);
    return count;
  }

  /** A direct channel shares its position with nothing, and its caller holds the lock on it. */
  private static int readDirect(int fd, long address, int length, long position) {
    long at =
        position == CURRENT_POSITION ? CarrierBuffers.ofCurrent().syscalls.position(fd) : position;
    int count = at < 0 ? (int) at : FileOp.perform(FileOp.Kind.READ, fd, address, length, at);
    if (count > 0 && position == CURRENT_POSITION) {
      CarrierBuffers.ofCurrent().syscalls.seek(fd, at + count);
    }
    return count;
  }
}
