package io.lazyloop.servlet;

/**
 * The sums of what a backend has done over a short time. The monitor of its {@link BackendLimit}
 * guards it, and it no longer changes once the next window has begun.
 */
final class Window {
  private long lengthNanos;
  private long clearNanos;
  private long longestStepNanos;
  private double runningNanos;
  private double latencySumNanos;
  private int answers;
  private int inTurn;

  /**
   * Lets time pass.
   *
   * @param isCpuFree whether the CPU could have taken an answer at once
   */
  void pass(long stepNanos, boolean isCpuFree, int running) {
    lengthNanos += stepNanos;
    runningNanos += (double) running * stepNanos;
    clearNanos += isCpuFree ? Math.min(stepNanos, longestStepNanos) : 0;
    longestStepNanos = Math.max(stepNanos, longestStepNanos);
  }

  void addAnswer(long latencyNanos, boolean isInTurn) {
    answers++;
    latencySumNanos += (double) latencyNanos;
    inTurn += isInTurn ? 1 : 0;
  }

  int answers() {
    return answers;
  }

  long lengthNanos() {
    return lengthNanos;
  }

  /** The time with a free CPU, less the longest step, which may have been a pause or a lull. */
  long clearNanos() {
    return clearNanos;
  }

  /** Answers a nanosecond. */
  double throughput() {
    return (double) answers / lengthNanos;
  }

  double latencyNanos() {
    return latencySumNanos / answers;
  }

  double concurrency() {
    return runningNanos / lengthNanos;
  }

  /** The share of the answers that came after at least half of those that were ahead of them. */
  double inTurnShare() {
    return (double) inTurn / answers;
  }
}
