package io.lazyloop.bridge;

/** The numbers of Linux's system calls and errors, on x86_64 and aarch64. */
public final class LinuxAbi {
  private static final String ARCH = System.getProperty("os.arch");
  static final boolean X86_64 = ARCH.equals("amd64") || ARCH.equals("x86_64");

  /** Whether these numbers are this machine's. */
  public static final boolean SUPPORTED =
      System.getProperty("os.name").equals("Linux") && (X86_64 || ARCH.equals("aarch64"));

  public static final int EINTR = 4;
  public static final int EAGAIN = 11;
  static final int EEXIST = 17;
  public static final int EPIPE = 32;
  public static final int EOPNOTSUPP = 95;
  public static final int ECONNRESET = 104;
  public static final int ECANCELED = 125;

  static final int SYS_READ = X86_64 ? 0 : 63;
  static final int SYS_WRITE = X86_64 ? 1 : 64;
  static final int SYS_CLOSE = X86_64 ? 3 : 57;
  static final int SYS_LSEEK = X86_64 ? 8 : 62;
  static final int SYS_MMAP = X86_64 ? 9 : 222;
  static final int SYS_MUNMAP = X86_64 ? 11 : 215;
  static final int SYS_PREAD64 = X86_64 ? 17 : 67;
  static final int SYS_SENDTO = X86_64 ? 44 : 206;
  static final int SYS_RECVFROM = X86_64 ? 45 : 207;
  static final int SYS_SHUTDOWN = X86_64 ? 48 : 210;
  static final int SYS_SOCKETPAIR = X86_64 ? 53 : 199;
  static final int SYS_WAIT4 = X86_64 ? 61 : 260;
  static final int SYS_GETPRIORITY = X86_64 ? 140 : 141;
  static final int SYS_SETPRIORITY = X86_64 ? 141 : 140;
  static final int SYS_GETTID = X86_64 ? 186 : 178;
  static final int SYS_FUTEX = X86_64 ? 202 : 98;
  static final int SYS_CLOCK_GETTIME = X86_64 ? 228 : 113;
  static final int SYS_EPOLL_CTL = X86_64 ? 233 : 21;
  static final int SYS_OPENAT = X86_64 ? 257 : 56;
  static final int SYS_PPOLL = X86_64 ? 271 : 73;
  static final int SYS_EPOLL_PWAIT = X86_64 ? 281 : 22;
  static final int SYS_EVENTFD2 = X86_64 ? 290 : 19;
  static final int SYS_EPOLL_CREATE1 = X86_64 ? 291 : 20;
  static final int SYS_GETRANDOM = X86_64 ? 318 : 278;
  static final int SYS_PREADV2 = X86_64 ? 327 : 286;
  static final int SYS_STATX = X86_64 ? 332 : 291;
  static final int SYS_IO_URING_SETUP = 425;
  static final int SYS_IO_URING_ENTER = 426;
  static final int SYS_IO_URING_REGISTER = 427;
  static final int SYS_EPOLL_PWAIT2 = 441;

  static final int O_CLOEXEC = 0x80000;
  static final int MSG_DONTWAIT = 0x40;
  static final int MSG_NOSIGNAL = 0x4000;

  private LinuxAbi() {}

  static void require() {
    if (!SUPPORTED) {
      throw new UnsupportedOperationException(
          "it needs Linux on x86_64 or aarch64, and this is "
              + System.getProperty("os.name")
              + " on "
              + ARCH);
    }
  }
}
