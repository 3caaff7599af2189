package io.lazyloop.internal.policy;

/**
 * Spaces out the polls of a loop at which requests queue up, as a network card moderates its
 * interrupts. A poll that finds many requests without having paused, and right after one that found
 * some, earns a run of pauses. That ends early if one gathers few. What a pause gathers earns
 * nothing, or pacing would keep itself going at a load that the loop could answer one by one. Only
 * the loop's holder uses this.
 */
public final class Pacing {
  private final long periodNanos;
  private int pausesLeft;

  // The last poll.
  private long polledNanos;
  private int requests;
  private boolean followedPause;

  /** Whether the poll before it found some too. A single burst has nothing behind it to gather. */
  private boolean sustained;

  /** With a period of 0 it never pauses. */
  public Pacing(long periodNanos) {
    this.periodNanos = periodNanos;
  }

  /** A poll has returned, and its events follow. */
  public void polled(long now, boolean afterPause) {
    sustained =
        requests >= Tuning.PACED_REQUESTS / 2
            && now - polledNanos <= Tuning.QUIET_PERIODS * periodNanos;
    polledNanos = now;
    requests = 0;
    followedPause = afterPause;
  }

  /**
   * Counts an event that wakes a reader, and takes what it returned for that descriptor's last
   * event. A peer that sends again at once does not count, as each pause would slow it down.
   */
  public long count(long previousNanos) {
    if (polledNanos - previousNanos > Tuning.QUIET_PERIODS * periodNanos
        && ++requests == Tuning.PACED_REQUESTS
        && sustained
        && !followedPause) {
      pausesLeft = Tuning.PAUSES_EARNED;
    }
    return polledNanos;
  }

  /** The loop has run dry. Returns how long it should wait before it polls again; usually 0. */
  public long takePause(long now) {
    if (followedPause && requests < Tuning.PACED_REQUESTS / 2) {
      pausesLeft = 0;
    }
    long left = periodNanos - (now - polledNanos);
    if (pausesLeft == 0 || left <= Tuning.WAKE_UP_NANOS) {
      return 0;
    }
    pausesLeft--;
    return left;
  }
}
