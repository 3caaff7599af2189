package io.lazyloop.bridge;

/**
 * Tells how much CPU time other processes have left to this one. It keeps {@code /proc/stat} open,
 * and a reading neither allocates nor locks. For one thread at a time.
 */
public final class CpuTimes {
  static final int CLOCK_PROCESS_CPUTIME_ID = 2;

  /** The file counts in hundredths of a second on every processor that is supported. */
  private static final long TICK_NANOS = 10_000_000;

  /** Its first line is "cpu" and ten totals over all CPUs. */
  private static final int LINE_BYTES = 256;

  // The columns of time that this process could have had. Niced work mostly gives way, and too
  // high a figure only makes the loops call each other as if they were alone.
  private static final int NICE = 1;
  private static final int IDLE = 3;
  private static final int IO_WAIT = 4;

  private final Syscalls syscalls = new Syscalls(LINE_BYTES);
  private final byte[] line = new byte[LINE_BYTES];
  private final int fd = syscalls.open("/proc/stat");

  /**
   * The time that this process has used, and that the CPUs have had to spare. That includes CPUs
   * which this process may not use.
   *
   * @return a number that only grows, or a negative one if the kernel will not say
   */
  public long availableNanos() {
    int count = fd < 0 ? fd : syscalls.read(fd, syscalls.buffer(), LINE_BYTES, 0);
    if (count <= 0) {
      return -1;
    }
    NativeMemory.get(syscalls.buffer(), line, count);
    long spareTicks = spareTicks(line, count);
    long ownNanos = syscalls.clockNanos(CLOCK_PROCESS_CPUTIME_ID);
    return spareTicks <= 0 || ownNanos < 0 ? -1 : spareTicks * TICK_NANOS + ownNanos;
  }

  /** A sandbox that counts nothing, as gVisor, gives 0. */
  static long spareTicks(byte[] line, int length) {
    long spare = 0;
    long number = -1;
    for (int at = 0, column = 0; at < length && column <= IO_WAIT; at++) {
      int digit = line[at] - '0';
      if (digit >= 0 && digit <= 9) {
        number = 10 * Math.max(0, number) + digit;
      } else if (number >= 0) {
        spare += column == NICE || column == IDLE || column == IO_WAIT ? number : 0;
        number = -1;
        column++;
      }
    }
    return spare;
  }
}
