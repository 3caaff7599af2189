package io.lazyloop.internal.tuner;

/**
 * Accounts for failures that come long after the limit that caused them, as timeouts do. When the
 * limit falls by some slots, as many calls may be doomed already. Their failures say nothing of the
 * lower limit, and cutting for them would leave only slots that the doomed calls fill.
 */
final class LateFailures {
  /** A call that fails later than so many intervals after the fall counts as any other. */
  private static final int PATIENCE_INTERVALS = 50;

  private final long patienceNanos;
  private int fellFrom;
  private long doomed;
  private long leftNanos;

  LateFailures(long intervalNanos) {
    patienceNanos =
        Math.min(intervalNanos, Long.MAX_VALUE / PATIENCE_INTERVALS) * PATIENCE_INTERVALS;
  }

  void limitFell(int from, int to) {
    if (from - to >= doomed) {
      fellFrom = from;
      doomed = (long) from - to;
      leftNanos = patienceNanos;
    }
  }

  /** The limit that is blamed. */
  int fellFrom() {
    return fellFrom;
  }

  void age(long nanos) {
    leftNanos = Math.max(0, leftNanos - nanos);
    doomed = leftNanos > 0 ? doomed : 0;
  }

  /**
   * Returns whether the earlier limit can account for a window's failures, and if so books them.
   */
  boolean explain(TunerWindow failing) {
    boolean explained = failing.failed() <= doomed;
    doomed = explained ? doomed - failing.failed() : 0;
    return explained;
  }
}
