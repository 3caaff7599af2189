package io.lazyloop.bridge;

/** Tells which CPU the calling thread is on, and moves it off that CPU. For one thread. */
public final class CurrentCpu {
  /** Room for 1,024 CPUs. On a larger machine the kernel refuses, and nothing moves. */
  private static final int MASK_BYTES = 128;

  private final long original;
  private final long wanted;

  /** It works in the scratch space of the caller's own system calls. */
  public CurrentCpu(Syscalls syscalls) {
    original = syscalls.scratch;
    wanted = original + MASK_BYTES;
  }

  /** The CPU's number, or -1. */
  public int get() {
    return Libc.syscall(LinuxAbi.SYS_GETCPU, original, 0, 0) < 0
        ? -1
        : NativeMemory.getInt(original);
  }

  /**
   * Moves to any other CPU that this thread may use, by forbidding this one for a moment. Returns
   * with the same CPUs allowed as before.
   */
  public void leave(int cpu) {
    long bytes = Libc.syscall(LinuxAbi.SYS_SCHED_GETAFFINITY, 0, MASK_BYTES, original);
    if (cpu < 0 || cpu >= Byte.SIZE * bytes) {
      return;
    }
    for (int at = 0; at < bytes; at += Long.BYTES) {
      long own = at / Long.BYTES == cpu / Long.SIZE ? 1L << cpu : 0;
      NativeMemory.putLong(wanted + at, NativeMemory.getLong(original + at) & ~own);
    }
    if (allow(wanted, bytes) && !allowAll(bytes)) {
      allow(original, bytes);
    }
  }

  /**
   * The kernel remembers a mask that it was given, which would keep the thread from CPUs that its
   * container gains later. So it is given all of them, if that comes to the same for now.
   */
  private boolean allowAll(long bytes) {
    for (int at = 0; at < bytes; at += Long.BYTES) {
      NativeMemory.putLong(wanted + at, -1);
    }
    boolean same =
        allow(wanted, bytes)
            && Libc.syscall(LinuxAbi.SYS_SCHED_GETAFFINITY, 0, bytes, wanted) == bytes;
    for (int at = 0; same && at < bytes; at += Long.BYTES) {
      same = NativeMemory.getLong(wanted + at) == NativeMemory.getLong(original + at);
    }
    return same;
  }

  private static boolean allow(long mask, long bytes) {
    return Libc.syscall(LinuxAbi.SYS_SCHED_SETAFFINITY, 0, bytes, mask) == 0;
  }
}
