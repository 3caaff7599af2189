package io.lazyloop.servlet;

/**
 * How many answers a backend has fallen behind those that were due. Answers come in bunches, so no
 * single window shows that. The monitor of its {@link BackendLimit} guards it.
 */
final class Shortfall {
  /** One step of time uses no more of the allowance than this, as it may have been a pause. */
  private static final double STEP_SHARE = 0.25;

  private double answers;

  /** Adds the answers that one step of time should have brought, and tests the sum. */
  boolean exceeds(double allowance, double due) {
    answers += Math.min(due, STEP_SHARE * allowance);
    return answers > allowance;
  }

  void onAnswer() {
    answers = Math.max(0, answers - 1);
  }
}
