package io.lazyloop.bridge;

/**
 * Sets how long the kernel runs a thread of this process at a time. That leaves its share of the
 * CPU as it is, but a thread that wakes takes the CPU from one with a longer time slice. It needs
 * Linux 6.12, and no privilege. For one thread.
 */
public final class TimeSlices {
  // The first version of struct sched_attr.
  static final int ATTR_BYTES = 48;
  static final int POLICY_OFFSET = 4;
  static final int FLAGS_OFFSET = 8;
  static final int NICE_OFFSET = 16;
  static final int RUNTIME_OFFSET = 24;

  static final int SCHED_NORMAL = 0;
  static final int SCHED_FLAG_RESET_ON_FORK = 1;

  private final long attr;

  /** It works in the scratch space of the caller's own system calls. */
  public TimeSlices(Syscalls syscalls) {
    attr = syscalls.scratch;
  }

  /**
   * A thread's time slice, or 0 if it must be left alone: the kernel is older, or the user has
   * given it another policy or a negative nice value, which {@link #set} would take from its
   * children.
   */
  public long get(int threadId) {
    return Libc.syscall(LinuxAbi.SYS_SCHED_GETATTR, threadId, attr, ATTR_BYTES) == 0
            && NativeMemory.getInt(attr + POLICY_OFFSET) == SCHED_NORMAL
            && NativeMemory.getInt(attr + NICE_OFFSET) >= 0
        ? NativeMemory.getLong(attr + RUNTIME_OFFSET)
        : 0;
  }

  /** Changes it if it may; 0 is the default. Threads and processes that it starts get that. */
  public void set(int threadId, long nanos) {
    // The reading brings the nice value, which the same call would otherwise overwrite.
    if (get(threadId) > 0) {
      NativeMemory.putLong(attr + FLAGS_OFFSET, SCHED_FLAG_RESET_ON_FORK);
      NativeMemory.putLong(attr + RUNTIME_OFFSET, nanos);
      Libc.syscall(LinuxAbi.SYS_SCHED_SETATTR, threadId, attr, 0);
    }
  }
}
