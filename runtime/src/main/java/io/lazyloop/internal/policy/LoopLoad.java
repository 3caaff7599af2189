package io.lazyloop.internal.policy;

import static io.lazyloop.internal.policy.Tuning.LOAD_WINDOW_NANOS;

/**
 * How busy a loop is. Its holder writes every field. Others read them without ordering: a stale
 * figure costs speed and nothing else.
 */
public final class LoopLoad {
  private final long createdNanos;
  private long windowStartNanos;
  private long idleNanosAtWindowStart;
  private long cpuNanosAtWindowStart;
  private int busyPercent;
  private long idleNanos;

  /** When the current sleep began, or 0. */
  private long asleepSinceNanos;

  public LoopLoad(long now) {
    createdNanos = now;
    windowStartNanos = now;
  }

  public void sleepBegan(long now) {
    asleepSinceNanos = now;
  }

  public void sleepEnded(long now) {
    long slept = now - asleepSinceNanos;
    asleepSinceNanos = 0;
    idleNanos += slept;
  }

  public boolean windowIsOver(long now) {
    return now - windowStartNanos >= LOAD_WINDOW_NANOS;
  }

  /**
   * Goes by the carrier's CPU time, because a loop that shares its CPU with another process is
   * awake for much longer than it works. Where that time is unknown, or the carrier is new, the
   * time awake must do.
   */
  public void endWindow(long now, long cpuNanos) {
    long elapsed = now - windowStartNanos;
    long awake = elapsed - (idleNanos - idleNanosAtWindowStart);
    long used = cpuNanos - cpuNanosAtWindowStart;
    busyPercent = (int) (100 * (used > 0 ? Math.min(used, awake) : awake) / elapsed);
    windowStartNanos = now;
    idleNanosAtWindowStart = idleNanos;
    cpuNanosAtWindowStart = cpuNanos;
  }

  /** Whether one core could do the work of both loops. */
  public boolean fitsInto(LoopLoad other, long now) {
    return busyPercent(now) + other.busyPercent(now) < 100;
  }

  public int busyPercent(long now) {
    long since = asleepSinceNanos;
    return since != 0 && now - since > LOAD_WINDOW_NANOS ? 0 : busyPercent;
  }

  public long uptimeNanos(long now) {
    return now - createdNanos;
  }

  /** How long the loop has been awake in all. */
  public long busyNanos(long now) {
    long since = asleepSinceNanos;
    return (since == 0 ? now : since) - createdNanos - idleNanos;
  }
}
