package io.lazyloop.bridge;

import static io.lazyloop.bridge.LinuxAbi.MSG_DONTWAIT;
import static io.lazyloop.bridge.LinuxAbi.MSG_NOSIGNAL;
import static io.lazyloop.bridge.LinuxAbi.O_CLOEXEC;

import java.nio.charset.StandardCharsets;

/**
 * Linux system calls. An instance holds an {@code errno} and memory for small structures, so only
 * one thread at a time may use it. A call returns its result or the negated {@code errno}, and
 * takes no lock.
 */
public final class Syscalls implements AutoCloseable {
  /** In place of a position: use the file's own position, and advance it. */
  public static final long CURRENT_POSITION = -1;

  /** What {@link #stat} returns for a regular file. */
  public static final int S_IFREG = 0x8000;

  static final int S_IFBLK = 0x6000;
  static final int S_IFMT = 0xf000;
  static final int STATX_TYPE = 1;
  static final int STATX_SIZE = 0x200;
  static final int STATX_MODE_OFFSET = 28;
  static final int STATX_SIZE_OFFSET = 40;
  static final int AT_STATX_DONT_SYNC = 0x4000;
  static final int AT_EMPTY_PATH = 0x1000;
  static final int AT_FDCWD = -100;
  static final int RWF_NOWAIT = 8;
  static final int SEEK_SET = 0;
  static final int SEEK_CUR = 1;
  static final int POLLIN = 1;
  static final int POLLOUT = 4;
  private static final int SCRATCH_BYTES = 256;
  private static final int ERRNO_OFFSET = SCRATCH_BYTES;
  private static final int EMPTY_STRING_OFFSET = SCRATCH_BYTES + 8;
  private static final int BUFFER_OFFSET = SCRATCH_BYTES + 16;
  private static final int CALLS_TO_FINISH_LINKING = 130;

  /** The address of memory for one call's structures. */
  final long scratch;

  public Syscalls() {
    this(0);
  }

  /**
   * Also allocates a buffer for the caller's data. It lies next to the structures, because after a
   * sleep every page that a call touches costs a cache miss.
   */
  public Syscalls(int bufferBytes) {
    LinuxAbi.require();
    scratch = Libc.allocate((long) BUFFER_OFFSET + bufferBytes);
    NativeMemory.putLong(scratch + EMPTY_STRING_OFFSET, 0);
  }

  /**
   * Finishes linking on the caller's thread. The JDK links a call when it is first made, and
   * rebuilds its method handle at the 128th. Both load classes and take monitors, so a green thread
   * could overflow its stack there, or stall its loop.
   */
  public static void finishLinking() {
    try (Syscalls syscalls = new Syscalls()) {
      for (int call = 0; call < CALLS_TO_FINISH_LINKING; call++) {
        syscalls.position(-1);
        threadId();
      }
    }
  }

  /** The address of the buffer. */
  public long buffer() {
    return scratch + BUFFER_OFFSET;
  }

  long call(int number, long a, long b, long c, long d, long e, long f) {
    return Libc.syscallWithErrno(scratch + ERRNO_OFFSET, number, a, b, c, d, e, f);
  }

  /**
   * Makes a call without capturing {@code errno}, which allocates, and repeats it with the capture
   * only if it fails. So a failed call must have no effect.
   */
  long callRepeatable(int number, long a, long b, long c, long d, long e, long f) {
    long result = Libc.syscall(number, a, b, c, d, e, f);
    return result != -1 ? result : call(number, a, b, c, d, e, f);
  }

  /** Receives from a socket without blocking. */
  public int receive(int fd, long address, int length) {
    return (int) call(LinuxAbi.SYS_RECVFROM, fd, address, length, MSG_DONTWAIT, 0, 0);
  }

  /** Sends on a socket without blocking. */
  public int send(int fd, long address, int length) {
    return (int) call(LinuxAbi.SYS_SENDTO, fd, address, length, MSG_DONTWAIT | MSG_NOSIGNAL, 0, 0);
  }

  /** An ordinary read, which may block. */
  public int read(int fd, long address, int length, long position) {
    int number = position == CURRENT_POSITION ? LinuxAbi.SYS_READ : LinuxAbi.SYS_PREAD64;
    return (int) call(number, fd, address, length, position, 0, 0);
  }

  /** Reads what a file has in memory, or fails with EAGAIN. */
  public int readCached(int fd, long address, int length, long position) {
    NativeMemory.putLong(scratch, address);
    NativeMemory.putLong(scratch + 8, length);
    return (int) call(LinuxAbi.SYS_PREADV2, fd, scratch, 1, position, 0, RWF_NOWAIT);
  }

  /** A file's own position. */
  public long position(int fd) {
    return call(LinuxAbi.SYS_LSEEK, fd, 0, SEEK_CUR, 0, 0, 0);
  }

  /** Sets a file's own position. */
  public long seek(int fd, long position) {
    return call(LinuxAbi.SYS_LSEEK, fd, position, SEEK_SET, 0, 0, 0);
  }

  /** The type bits of a file's mode. A network file system answers from what it has cached. */
  public int stat(int fd) {
    long path = scratch + EMPTY_STRING_OFFSET;
    int flags = AT_EMPTY_PATH | AT_STATX_DONT_SYNC;
    int fields = STATX_TYPE | STATX_SIZE;
    long result = callRepeatable(LinuxAbi.SYS_STATX, fd, path, flags, fields, scratch, 0);
    return result < 0 ? (int) result : NativeMemory.getInt(scratch + STATX_MODE_OFFSET) & S_IFMT;
  }

  /** Whether a result of {@link #stat} is a regular file or a block device. */
  public static boolean isOnDisk(int type) {
    return type == S_IFREG || type == S_IFBLK;
  }

  /** The file's size, straight after a {@link #stat} that succeeded. */
  public long statSize() {
    return NativeMemory.getLong(scratch + STATX_SIZE_OFFSET);
  }

  /** Whether a read, or a small write, would have to wait. False if the kernel cannot say. */
  public boolean wouldBlock(int fd, boolean writing) {
    long timeout = scratch + 8;
    NativeMemory.putInt(scratch, fd);
    NativeMemory.putInt(scratch + 4, writing ? POLLOUT : POLLIN);
    NativeMemory.putLong(timeout, 0);
    NativeMemory.putLong(timeout + 8, 0);
    return call(LinuxAbi.SYS_PPOLL, scratch, 1, timeout, 0, 0, 0) == 0;
  }

  /** Fills an array of at most 256 bytes from the kernel's generator, or returns false. */
  public boolean random(byte[] target) {
    if (target.length > SCRATCH_BYTES
        || Libc.syscall(LinuxAbi.SYS_GETRANDOM, scratch, target.length, 0) != target.length) {
      return false;
    }
    NativeMemory.get(scratch, target, target.length);
    for (int at = 0; at < target.length; at += Long.BYTES) {
      NativeMemory.putLong(scratch + at, 0);
    }
    return true;
  }

  /** The CPU time of one of this process's threads. */
  public long cpuNanos(int threadId) {
    // The kernel's encoding of a per-thread scheduler clock.
    return clockNanos((~threadId << 3) | 6);
  }

  long clockNanos(int clock) {
    long result = callRepeatable(LinuxAbi.SYS_CLOCK_GETTIME, clock, scratch, 0, 0, 0, 0);
    return result < 0
        ? result
        : NativeMemory.getLong(scratch) * 1_000_000_000 + NativeMemory.getLong(scratch + 8);
  }

  /** The letter that {@code ps} shows for one of this process's threads: R while it wants a CPU. */
  public int schedulerState(int threadId) {
    // The line begins "id (name) state"; the name has at most 15 bytes, and only numbers follow.
    int count = readAbout(threadId, "stat");
    for (int at = count - 3; at > 0; at--) {
      int next = NativeMemory.getInt(scratch + at);
      if ((next & 0xff) == ')') {
        return (next >> 16) & 0xff;
      }
    }
    return -LinuxAbi.EAGAIN;
  }

  /**
   * Whether one of this process's threads sleeps on anything but a futex, or the kernel will not
   * say.
   */
  public boolean waitsOutsideProcess(int threadId) {
    // The line is "running", or begins with the number of the call; -1 is a page fault.
    byte[] line = new byte[Math.max(0, readAbout(threadId, "syscall"))];
    NativeMemory.get(scratch, line, line.length);
    String call = new String(line, StandardCharsets.US_ASCII);
    return !call.startsWith(LinuxAbi.SYS_FUTEX + " ") && !call.startsWith("running");
  }

  /** Reads the start of the kernel's file about a thread into the scratch space. */
  private int readAbout(int threadId, String file) {
    String path = "/proc/self/task/" + threadId + "/" + file + "\0";
    NativeMemory.put(scratch, path.getBytes(StandardCharsets.US_ASCII));
    int fd = (int) call(LinuxAbi.SYS_OPENAT, AT_FDCWD, scratch, O_CLOEXEC, 0, 0, 0);
    if (fd < 0) {
      return fd;
    }
    int count = read(fd, scratch, 64, CURRENT_POSITION);
    closeDescriptor(fd);
    return count;
  }

  /** The kernel's number for the calling platform thread. */
  public static int threadId() {
    return (int) Libc.syscall(LinuxAbi.SYS_GETTID, 0, 0, 0);
  }

  /** Closes a descriptor that the caller opened. */
  public static void closeDescriptor(int fd) {
    Libc.syscall(LinuxAbi.SYS_CLOSE, fd, 0, 0);
  }

  /** The result of a set-up call, or an exception that says why there is none. */
  static long check(String name, long result) {
    if (result < 0) {
      throw new UnsupportedOperationException(name + " failed: " + Libc.describe((int) -result));
    }
    return result;
  }

  @Override
  public void close() {
    Libc.free(scratch);
  }
}
