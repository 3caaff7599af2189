package io.lazyloop.internal.policy;

/**
 * Spaces out the polls of a loop at which requests queue up, as a network card moderates its
 * interrupts. After a poll that found many requests, the next waits for the rest of the period. A
 * peer that answers at once does not count, as each pause would slow it down. Only the loop's
 * holder uses this.
 */
public final class Pacing {
  private final long periodNanos;
  private long polledNanos;
  private int requests;

  /** With a period of 0 it never pauses. */
  public Pacing(long periodNanos) {
    this.periodNanos = periodNanos;
  }

  /** A poll has returned, and its events follow. */
  public void polled(long now) {
    polledNanos = now;
    requests = 0;
  }

  /** Counts an event of a descriptor. Takes what it returned for that descriptor's last event. */
  public long count(long previousNanos) {
    if (polledNanos - previousNanos > Tuning.QUIET_PERIODS * periodNanos) {
      requests++;
    }
    return polledNanos;
  }

  /** How long a loop that has run dry should wait before it polls again; usually 0. */
  public long pauseNanos(long now) {
    long left = requests >= Tuning.PACED_REQUESTS ? periodNanos - (now - polledNanos) : 0;
    return left > Tuning.WAKE_UP_NANOS ? left : 0;
  }
}
