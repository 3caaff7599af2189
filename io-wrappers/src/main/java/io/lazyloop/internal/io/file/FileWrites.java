package io.lazyloop.internal.io.file;

import static io.lazyloop.bridge.Syscalls.CURRENT_POSITION;
import static io.lazyloop.internal.io.HookResult.PASS;
import static io.lazyloop.internal.io.JdkIo.JDK;

import io.lazyloop.bridge.Libc;
import io.lazyloop.bridge.Syscalls;
import io.lazyloop.internal.io.CarrierBuffers;
import io.lazyloop.internal.io.Offload;
import io.lazyloop.internal.loop.Carrier;
import java.io.FileDescriptor;
import java.io.IOException;
import java.io.SyncFailedException;
import org.jspecify.annotations.Nullable;

/**
 * The handlers for writes and syncs of files. A buffered write only copies to the page cache, which
 * costs less than any hand-over, so it stays in place. A call that waits for the device becomes a
 * {@link FileOp}. The kernel reports a lost write only once, so a failure is final.
 */
public final class FileWrites {
  private FileWrites() {}

  /** A channel's write at the file's own position. */
  public static int fromMemory(FileDescriptor fd, long address, int length) throws IOException {
    return fromMemoryAt(fd, address, length, CURRENT_POSITION);
  }

  /** A channel's write. */
  public static int fromMemoryAt(FileDescriptor fd, long address, int length, long position)
      throws IOException {
    Carrier carrier = Carrier.ofGreenThread();
    return carrier != null && BlockingHint.take(carrier, fd) && isOnDisk(fd)
        ? outcome(
            FileOp.performHinted(FileOp.Kind.WRITE, JDK.number(fd), address, length, position))
        : PASS;
  }

  /** A {@code RandomAccessFile}'s write, whose arguments nobody has checked yet. */
  public static boolean fromArray(
      FileDescriptor fd, byte @Nullable [] array, int offset, int length) throws IOException {
    Carrier carrier = Carrier.ofGreenThread();
    if (carrier == null || !BlockingHint.take(carrier, fd)) {
      return false;
    }
    long share =
        FileReads.holds(array, offset, length) && isOnDisk(fd)
            ? WaitBudget.takeWithHeap(length, WaitBudget.LEAST_BYTES)
            : WaitBudget.REFUSED;
    int written = 0;
    if (share != WaitBudget.REFUSED) {
      try {
        written = writeCopy(fd, array, offset, length);
      } finally {
        WaitBudget.giveBack(share);
      }
    }
    if (written == 0) {
      BlockingHint.relieveNow();
    }
    return written > 0;
  }

  /** Writes everything, or nothing if no worker takes the call. Returns the count of bytes. */
  private static int writeCopy(FileDescriptor fd, byte @Nullable [] array, int offset, int length)
      throws IOException {
    // One copy and one call, as in the JDK, so that a write stays in one piece.
    long copy = Libc.allocate(length);
    JDK.copyIn(array, JDK.arrayOffset(offset), copy, length);
    // The copy is not freed if the wait is thrown out of, as a worker might still read it.
    int count =
        new FileOp(FileOp.Kind.WRITE, JDK.number(fd), fd, copy, length, CURRENT_POSITION).perform();
    // A write is short when the file can take no more, and the next one says why.
    int written = 0;
    while (count > 0 && (written += count) < length) {
      count =
          CarrierBuffers.ofCurrent()
              .syscalls
              .write(JDK.number(fd), copy + written, length - written, CURRENT_POSITION);
    }
    Libc.free(copy);
    if (count != FileOp.NOT_MADE || written > 0) {
      checked(count);
    }
    return written;
  }

  /** A {@code RandomAccessFile}'s write of one byte. */
  public static boolean oneByte(FileDescriptor fd, int value) throws IOException {
    Carrier carrier = Carrier.ofGreenThread();
    return carrier != null
        && carrier.expectsToBlock
        && fromArray(fd, new byte[] {(byte) value}, 0, 1);
  }

  /** A channel's {@code force}. */
  public static int force(FileDescriptor fd, boolean metadata) throws IOException {
    Carrier carrier = Carrier.ofGreenThread();
    FileOp.Kind kind = metadata ? FileOp.Kind.SYNC : FileOp.Kind.SYNC_DATA;
    return carrier != null && BlockingHint.take(carrier, fd)
        ? outcome(FileOp.performHinted(kind, JDK.number(fd), 0, 0, 0))
        : PASS;
  }

  /** {@code FileDescriptor.sync}. Nothing keeps the file open, so a worker calls the JDK. */
  public static boolean sync(FileDescriptor fd) throws SyncFailedException {
    long share =
        Carrier.ofGreenThread() == null
            ? WaitBudget.REFUSED
            : WaitBudget.takeWithHeap(0, WaitBudget.LEAST_BYTES);
    if (share == WaitBudget.REFUSED) {
      return false;
    }
    try {
      return Offload.isPossible()
          && Offload.repeat(Offload.Pool.FILES, SyncFailedException.class, () -> syncInPlace(fd))
              != null;
    } finally {
      WaitBudget.giveBack(share);
    }
  }

  private static FileDescriptor syncInPlace(FileDescriptor fd) throws SyncFailedException {
    fd.sync();
    return fd;
  }

  /** A write to a FIFO or a terminal could keep a worker for ever. */
  private static boolean isOnDisk(FileDescriptor fd) {
    return Syscalls.isOnDisk(CarrierBuffers.ofCurrent().syscalls.stat(JDK.number(fd)));
  }

  private static int outcome(int result) throws IOException {
    return result == FileOp.NOT_MADE ? PASS : checked(result);
  }

  /** Returns a count of bytes, or throws what the JDK does for a negated {@code errno}. */
  static int checked(int result) throws IOException {
    if (result < 0) {
      throw new IOException(Libc.describe(-result));
    }
    return result;
  }
}
