package io.lazyloop;

/** The bands of a lane's delay queue. The highest band that has work is served first. */
public enum Priority {
  /** Runs last, and may fill {@link Quotas#low()} of the queue. */
  LOW,
  /** Together with {@code LOW}, may fill the low and the medium quota. */
  MEDIUM,
  /** Runs first, and may fill the whole queue. Work posted to the lane itself is in this band. */
  HIGH
}
