package io.lazyloop.bridge;

/**
 * One io_uring, for one thread at a time. Prepare requests, {@link #submit} them, then read each
 * completion's {@link #tag} and {@link #result}. The caller keeps at most {@link #capacity}
 * requests between preparing and completion, and keeps their buffers alive.
 */
public final class IoUring implements AutoCloseable {
  // struct io_uring_params, with struct io_sqring_offsets at 40 and io_cqring_offsets at 80.
  static final int PARAMS_BYTES = 120;
  static final int PARAMS_SQ_ENTRIES = 0;
  static final int PARAMS_CQ_ENTRIES = 4;
  static final int PARAMS_FEATURES = 20;
  static final int PARAMS_SQ_HEAD = 40;
  static final int PARAMS_SQ_TAIL = 44;
  static final int PARAMS_SQ_ARRAY = 64;
  static final int PARAMS_CQ_HEAD = 80;
  static final int PARAMS_CQ_TAIL = 84;
  static final int PARAMS_CQ_CQES = 100;

  // struct io_uring_sqe. Its first word holds the opcode, then flags and priority, left at zero.
  static final int SQE_BYTES = 64;
  static final int SQE_FD = 4;
  static final int SQE_OFF = 8;
  static final int SQE_ADDR = 16;
  static final int SQE_LEN = 24;
  static final int SQE_OP_FLAGS = 28;
  static final int SQE_USER_DATA = 32;

  // struct io_uring_cqe
  static final int CQE_BYTES = 16;
  static final int CQE_USER_DATA = 0;
  static final int CQE_RES = 8;

  static final int IORING_OP_NOP = 0;
  static final int IORING_OP_READ = 22;
  static final int IORING_ENTER_GETEVENTS = 1;
  static final int IORING_REGISTER_IOWQ_MAX_WORKERS = 19;
  static final int IORING_FEAT_NATIVE_WORKERS = 1 << 9;
  static final long IORING_OFF_SQES = 0x10000000L;
  static final int PROT_READ_WRITE = 3;
  static final int MAP_SHARED = 1;

  private final Syscalls syscalls = new Syscalls();
  private int fd = -1;
  private long rings;
  private long ringsBytes;
  private long requests;
  private int capacity;
  private int completionMask;
  private long submissionHead;
  private long submissionTail;
  private long completionHead;
  private long completionTail;
  private long completions;

  private int prepared;
  private int reaped;
  private int tag;
  private int result;

  private IoUring() {}

  /**
   * Opens a ring, and proves with an empty request that it may be used.
   *
   * @throws UnsupportedOperationException with the reason, if the system refuses in any way
   */
  public static IoUring open(int entries) {
    IoUring ring = new IoUring();
    try {
      ring.map(entries);
      ring.prepare(IORING_OP_NOP, -1, 0, 0, 0, 0, 0);
      if (ring.submit(1) < 0) {
        Syscalls.check(
            "io_uring_enter",
            ring.syscalls.call(LinuxAbi.SYS_IO_URING_ENTER, ring.fd, 1, 0, 0, 0, 0));
      }
      Syscalls.check("an empty io_uring request", ring.next() ? ring.result : -LinuxAbi.EAGAIN);
      return ring;
    } catch (UnsupportedOperationException refused) {
      ring.close();
      throw refused;
    }
  }

  private void map(int entries) {
    long params = syscalls.scratch;
    for (int at = 0; at < PARAMS_BYTES; at += Long.BYTES) {
      NativeMemory.putLong(params + at, 0);
    }
    fd =
        (int)
            Syscalls.check(
                "io_uring_setup",
                syscalls.callRepeatable(LinuxAbi.SYS_IO_URING_SETUP, entries, params, 0, 0, 0, 0));
    // A kernel with this feature also has one mapping for both rings, and every operation used
    // here.
    if ((NativeMemory.getInt(params + PARAMS_FEATURES) & IORING_FEAT_NATIVE_WORKERS) == 0) {
      throw new UnsupportedOperationException("it needs Linux 5.12 or later");
    }
    capacity = NativeMemory.getInt(params + PARAMS_SQ_ENTRIES);
    completionMask = NativeMemory.getInt(params + PARAMS_CQ_ENTRIES) - 1;
    long array = NativeMemory.getInt(params + PARAMS_SQ_ARRAY);
    long cqes = NativeMemory.getInt(params + PARAMS_CQ_CQES);
    ringsBytes =
        Math.max(array + (long) capacity * Integer.BYTES, cqes + (completionMask + 1L) * CQE_BYTES);
    rings = map(ringsBytes, 0);
    requests = map((long) capacity * SQE_BYTES, IORING_OFF_SQES);
    submissionHead = rings + NativeMemory.getInt(params + PARAMS_SQ_HEAD);
    submissionTail = rings + NativeMemory.getInt(params + PARAMS_SQ_TAIL);
    completionHead = rings + NativeMemory.getInt(params + PARAMS_CQ_HEAD);
    completionTail = rings + NativeMemory.getInt(params + PARAMS_CQ_TAIL);
    completions = rings + cqes;
    for (int slot = 0; slot < capacity; slot++) {
      NativeMemory.putInt(rings + array + (long) slot * Integer.BYTES, slot);
    }
  }

  private long map(long bytes, long offset) {
    return Syscalls.check(
        "mmap of an io_uring",
        syscalls.callRepeatable(
            LinuxAbi.SYS_MMAP, 0, bytes, PROT_READ_WRITE, MAP_SHARED, fd, offset));
  }

  /** Sets how many kernel threads may serve file requests. Before Linux 5.15 its default stays. */
  public void limitWorkers(int count) {
    NativeMemory.putInt(syscalls.scratch, count);
    NativeMemory.putInt(syscalls.scratch + 4, 0);
    syscalls.call(
        LinuxAbi.SYS_IO_URING_REGISTER,
        fd,
        IORING_REGISTER_IOWQ_MAX_WORKERS,
        syscalls.scratch,
        2,
        0,
        0);
  }

  public int capacity() {
    return capacity;
  }

  /** Prepares a read at a position. */
  public void read(int file, long address, int length, long position, int tag) {
    prepare(IORING_OP_READ, file, position, address, length, 0, tag);
  }

  private void prepare(
      int opcode, int target, long offset, long address, int length, int flags, int tag) {
    long request = slot(prepared++);
    NativeMemory.putInt(request, opcode);
    NativeMemory.putInt(request + SQE_FD, target);
    NativeMemory.putLong(request + SQE_OFF, offset);
    NativeMemory.putLong(request + SQE_ADDR, address);
    NativeMemory.putInt(request + SQE_LEN, length);
    NativeMemory.putInt(request + SQE_OP_FLAGS, flags);
    NativeMemory.putLong(request + SQE_USER_DATA, tag);
  }

  private long slot(int sequence) {
    return requests + (long) (sequence & (capacity - 1)) * SQE_BYTES;
  }

  /**
   * Hands the prepared requests to the kernel, which may take only the first few. If it takes all,
   * waits for completions too, unless a signal comes.
   *
   * @return how many it took, or -1
   */
  public int submit(int awaitedCompletions) {
    NativeMemory.putIntRelease(submissionTail, prepared);
    return (int)
        Libc.syscall(
            LinuxAbi.SYS_IO_URING_ENTER,
            fd,
            unsubmitted(),
            awaitedCompletions,
            IORING_ENTER_GETEVENTS,
            0,
            0);
  }

  /** How many prepared requests the kernel has not taken. */
  public int unsubmitted() {
    return prepared - NativeMemory.getIntAcquire(submissionHead);
  }

  /** Takes back the newest request that the kernel has not taken, and returns its tag. */
  public int withdraw() {
    NativeMemory.putIntRelease(submissionTail, --prepared);
    return (int) NativeMemory.getLong(slot(prepared) + SQE_USER_DATA);
  }

  /** Moves to the next completion, if there is one. */
  public boolean next() {
    if (reaped == NativeMemory.getIntAcquire(completionTail)) {
      return false;
    }
    long completion = completions + (long) (reaped & completionMask) * CQE_BYTES;
    tag = (int) NativeMemory.getLong(completion + CQE_USER_DATA);
    result = NativeMemory.getInt(completion + CQE_RES);
    NativeMemory.putIntRelease(completionHead, ++reaped);
    return true;
  }

  /** The tag of the current completion's request. */
  public int tag() {
    return tag;
  }

  /** The current completion's count of bytes, or negated {@code errno}. */
  public int result() {
    return result;
  }

  @Override
  public void close() {
    if (requests != 0) {
      Libc.syscall(LinuxAbi.SYS_MUNMAP, requests, (long) capacity * SQE_BYTES, 0);
    }
    if (rings != 0) {
      Libc.syscall(LinuxAbi.SYS_MUNMAP, rings, ringsBytes, 0);
    }
    Syscalls.closeDescriptor(fd);
    syscalls.close();
  }
}
