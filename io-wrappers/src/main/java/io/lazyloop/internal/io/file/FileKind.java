package io.lazyloop.internal.io.file;

import static io.lazyloop.internal.io.JdkIo.JDK;

import java.io.FileDescriptor;
import java.util.concurrent.atomic.AtomicLongArray;

/** What has been learnt of an open file: how to tell whether a read of it would block. */
enum FileKind {
  /** A file whose page cache can be asked, or one that nothing has looked at yet. */
  ORDINARY,
  /** A file that is not probed, as on tmpfs and overlayfs, which cannot say what is cached. */
  OPAQUE,
  /** A pipe, a terminal or another device, which can be polled. */
  POLLABLE;

  private static final FileKind[] KINDS = values();
  private static final int ENTRIES = 4096;

  /**
   * Any thread writes an entry: the identity hash of a FileDescriptor above its kind, or 0. A
   * reference would keep a forgotten stream from being closed, and closing a file passes no hook.
   */
  private static final AtomicLongArray KNOWN = new AtomicLongArray(ENTRIES);

  static FileKind of(FileDescriptor fd) {
    long entry = KNOWN.getOpaque(index(fd));
    if (entry == 0) {
      return ORDINARY;
    }
    if (entry >>> 32 == System.identityHashCode(fd)) {
      return KINDS[(int) entry];
    }
    KNOWN.setOpaque(index(fd), 0); // the number's later users need not compute a hash
    return ORDINARY;
  }

  @SuppressWarnings("EnumOrdinal") // never leaves this class
  void remember(FileDescriptor fd) {
    KNOWN.setOpaque(index(fd), (long) System.identityHashCode(fd) << 32 | ordinal());
  }

  private static int index(FileDescriptor fd) {
    return JDK.number(fd) & (ENTRIES - 1);
  }
}
