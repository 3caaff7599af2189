package io.lazyloop.internal.io.file;

import static io.lazyloop.internal.io.JdkIo.JDK;

import io.lazyloop.bridge.Syscalls;
import io.lazyloop.internal.io.CarrierBuffers;
import java.io.FileDescriptor;
import java.util.concurrent.atomic.AtomicLongArray;

/** How to find out, without blocking, whether a call on an open file would block. */
enum FileKind {
  /** A file or disk, whose page cache can be asked. */
  CACHED,
  /** A file that gives no answer, as on tmpfs or in {@code /proc}; or none at all. */
  OPAQUE,
  /** A pipe, a terminal or another device, which can be polled. */
  STREAM;

  private static final FileKind[] KINDS = values();

  /** On Linux 5.9 and 5.10 a read that must not wait can report the end of a file too soon. */
  private static final boolean CACHE_ANSWERS =
      !System.getProperty("os.version").startsWith("5.9.")
          && !System.getProperty("os.version").startsWith("5.10.");

  /**
   * Any thread writes an entry: the identity hash of a FileDescriptor above its kind. A reference
   * would keep a forgotten stream from being closed, and closing a file passes no hook.
   */
  private static final AtomicLongArray KNOWN = new AtomicLongArray(4096);

  /** The caller must be on a carrier. */
  static FileKind of(FileDescriptor fd) {
    int number = JDK.number(fd);
    if (number < 0) {
      return OPAQUE;
    }
    long entry = KNOWN.getOpaque(number % KNOWN.length());
    if (entry >>> 32 == System.identityHashCode(fd)) {
      return KINDS[(int) entry];
    }
    int type = CarrierBuffers.ofCurrent().syscalls.fileType(number);
    FileKind kind = type < 0 ? OPAQUE : STREAM;
    if (type == Syscalls.S_IFREG || type == Syscalls.S_IFBLK) {
      kind = CACHE_ANSWERS ? CACHED : OPAQUE;
    }
    kind.remember(fd, number);
    return kind;
  }

  @SuppressWarnings("EnumOrdinal") // never leaves this class
  void remember(FileDescriptor fd, int number) {
    KNOWN.setOpaque(number % KNOWN.length(), (long) System.identityHashCode(fd) << 32 | ordinal());
  }
}
