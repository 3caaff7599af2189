package io.lazyloop.internal.policy;

/**
 * Tells from a carrier's CPU clock alone whether it may be waiting for a CPU. Without the kernel's
 * word such a carrier looks blocked. Each that was taken for blocked would let in one more
 * computing thread, and so leave the others still less CPU. Only the watchdog uses it.
 */
public final class CpuProgress {
  private long seenCpuNanos;
  private long stillSinceNanos;

  /** Takes a reading, which is negative if the clock cannot be read. */
  public boolean ranLately(long cpuNanos, long now) {
    if (cpuNanos != seenCpuNanos) {
      seenCpuNanos = cpuNanos;
      stillSinceNanos = now;
    }
    return cpuNanos >= 0 && now - stillSinceNanos < Tuning.LONGEST_WAIT_FOR_CPU_NANOS;
  }
}
