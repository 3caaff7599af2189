package io.lazyloop.bridge;

/**
 * The layout of {@code struct kevent} and the numbers of {@code sys/event.h}, on 64-bit systems.
 */
enum KqueueAbi {
  MACOS(32, -10),
  /** From FreeBSD 12, which added four words to the structure. */
  FREEBSD(64, -11),
  LIBKQUEUE(32, -11);

  static final int IDENT_OFFSET = 0;
  static final int FILTER_OFFSET = 8;
  static final int FLAGS_OFFSET = 10;
  static final int FFLAGS_OFFSET = 12;
  static final int UDATA_OFFSET = 24;

  static final int EVFILT_READ = -1;
  static final int EVFILT_WRITE = -2;
  static final int EV_ADD = 0x1;
  static final int EV_DELETE = 0x2;
  static final int EV_ONESHOT = 0x10;
  static final int EV_CLEAR = 0x20;
  static final int EV_EOF = 0x8000;
  static final int NOTE_TRIGGER = 0x01000000;

  static final int EINTR = 4;
  static final int EINVAL = 22;
  static final int EPIPE = 32;

  final int eventBytes;

  /** {@code EVFILT_USER}. */
  final int userFilter;

  KqueueAbi(int eventBytes, int userFilter) {
    this.eventBytes = eventBytes;
    this.userFilter = userFilter;
  }

  /** The ABI of a kernel, by its {@code os.name}. */
  static KqueueAbi ofSystem(String name) {
    return switch (name) {
      case "Mac OS X" -> MACOS;
      case "FreeBSD" -> FREEBSD;
      default ->
          throw new UnsupportedOperationException("it needs macOS or FreeBSD, and this is " + name);
    };
  }
}
