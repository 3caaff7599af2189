package io.lazyloop.internal.policy;

/**
 * How long a slice computed. Each length moves a score of the thread, and of its family while the
 * thread is young. A score is high after one stall, or after two long slices in a row.
 */
public enum SliceLength {
  SHORT(-1),
  LONG(2),
  STALL(4);

  private static final int HIGH_SCORE = 4;

  /** The cap lets three short slices clear any thread. */
  private static final int MAX_SCORE = 6;

  private final int weight;

  SliceLength(int weight) {
    this.weight = weight;
  }

  /** The wall time below which a slice is short, whatever its CPU time. */
  public static long longNanos(long stallNanos) {
    return stallNanos / Tuning.LONG_SLICES_PER_STALL;
  }

  /** Goes by CPU time, so that a slice which was preempted, paused or blocked is not blamed. */
  public static SliceLength of(long wallNanos, long cpuNanos, long stallNanos) {
    if (wallNanos >= stallNanos && cpuNanos >= stallNanos / 2) {
      return STALL;
    }
    return cpuNanos >= longNanos(stallNanos) ? LONG : SHORT;
  }

  byte addTo(byte score) {
    return (byte) Math.max(0, Math.min(score + weight, MAX_SCORE));
  }

  static boolean isHigh(byte score) {
    return score >= HIGH_SCORE;
  }
}
