package io.lazyloop.internal.io.file;

import static io.lazyloop.bridge.Syscalls.CURRENT_POSITION;
import static io.lazyloop.internal.io.HookResult.PASS;
import static io.lazyloop.internal.io.JdkIo.JDK;

import io.lazyloop.bridge.Libc;
import io.lazyloop.internal.io.Offload;
import io.lazyloop.internal.loop.Carrier;
import java.io.FileDescriptor;
import java.io.IOException;
import java.io.SyncFailedException;
import org.jspecify.annotations.Nullable;

/**
 * Writes and syncs of files. A buffered write only copies to the page cache, which costs less than
 * any detour, so it stays in place unless it is large. The others become a {@link FileOp}.
 */
public final class FileWrites {
  /** Copying this much takes about as long as a thread may run before it yields. */
  private static final int LARGE_BYTES = 1024 * 1024;

  private FileWrites() {}

  /** A channel's write at the file's own position. */
  public static int fromMemory(FileDescriptor fd, long address, int length) throws IOException {
    return fromMemoryAt(fd, address, length, CURRENT_POSITION);
  }

  /** A channel's write. */
  public static int fromMemoryAt(FileDescriptor fd, long address, int length, long position)
      throws IOException {
    Carrier carrier = Carrier.ofGreenThread();
    if (carrier == null
        || !(Blocking.isExpected(carrier, fd) || length >= LARGE_BYTES)
        || FileKind.of(fd) == FileKind.STREAM) {
      return PASS;
    }
    return Pipes.checked(
        FileOp.perform(FileOp.Kind.WRITE, JDK.number(fd), address, length, position));
  }

  /** A stream's write, whose arguments nobody has checked yet. */
  public static boolean fromArray(
      FileDescriptor fd, byte @Nullable [] array, int offset, int length) throws IOException {
    Carrier carrier = Carrier.ofGreenThread();
    if (carrier == null
        || array == null
        || offset < 0
        || length <= 0
        || length > array.length - offset) {
      return false;
    }
    boolean expected = Blocking.isExpected(carrier, fd);
    if (!expected && length < LARGE_BYTES) {
      return false;
    }
    if (FileKind.of(fd) == FileKind.STREAM) {
      return expected && Pipes.write(JDK.number(fd), array, offset, length);
    }
    // Closing takes this monitor too, so the number stays ours.
    synchronized (fd) {
      if (!fd.valid()) {
        return false;
      }
      // One copy and one call, as in the JDK, so that an append stays in one piece.
      long buffer = Libc.allocate(length);
      JDK.copyIn(array, JDK.arrayOffset(offset), buffer, length);
      int result = 0;
      for (int written = 0; written < length && result >= 0; written += result) {
        result =
            FileOp.perform(
                FileOp.Kind.WRITE,
                JDK.number(fd),
                buffer + written,
                length - written,
                CURRENT_POSITION);
      }
      Libc.free(buffer);
      Pipes.checked(result);
      return true;
    }
  }

  /** A stream's write of one byte. */
  public static boolean oneByte(FileDescriptor fd, int value) throws IOException {
    Carrier carrier = Carrier.ofGreenThread();
    return carrier != null
        && carrier.expectsToBlock
        && fromArray(fd, new byte[] {(byte) value}, 0, 1);
  }

  /**
   * A channel's {@code force}. The kernel reports a lost write only once, so a failure is final.
   */
  public static int force(FileDescriptor fd, boolean metadata) throws IOException {
    Carrier carrier = Carrier.ofGreenThread();
    if (carrier == null || !Blocking.isExpected(carrier, fd)) {
      return PASS;
    }
    return Pipes.checked(
        FileOp.perform(
            metadata ? FileOp.Kind.SYNC : FileOp.Kind.SYNC_DATA, JDK.number(fd), 0, 0, 0));
  }

  /**
   * {@code FileDescriptor.sync}. Nothing keeps the number from being closed, so a worker calls the
   * JDK.
   */
  public static boolean sync(FileDescriptor fd) throws SyncFailedException {
    return Offload.isPossible()
        && Offload.repeat(Offload.Pool.FILES, SyncFailedException.class, () -> syncInPlace(fd))
            != null;
  }

  private static FileDescriptor syncInPlace(FileDescriptor fd) throws SyncFailedException {
    fd.sync();
    return fd;
  }
}
