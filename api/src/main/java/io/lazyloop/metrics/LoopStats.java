package io.lazyloop.metrics;

/**
 * A loop at about one instant. All but {@code queued} and {@code timers} count from the agent's
 * start.
 *
 * @param index the loop's number, from 0
 * @param uptimeNanos the time since the agent started
 * @param busyNanos the part of it that the loop was awake
 * @param queued tasks that are ready to run
 * @param timers timers that are armed
 * @param slices tasks run
 * @param polls times that it asked the poller, with or without waiting
 * @param events events that the poller reported
 * @param batched always 0, as no calls are batched
 * @param steals tasks taken from other loops
 * @param reliefs times that a spare carrier took the loop over from a stalled one
 * @param turns the count of the {@link DelayHistogram}, shared out evenly among the loops
 * @param turnNanos its sum, shared out likewise
 */
public record LoopStats(
    int index,
    long uptimeNanos,
    long busyNanos,
    long queued,
    int timers,
    long slices,
    long polls,
    long events,
    long batched,
    long steals,
    long reliefs,
    long turns,
    long turnNanos) {

  /**
   * {@return the share of the time between two readings that the loop was awake, from 0 to 1}
   *
   * @param earlier an earlier reading of the same loop
   */
  public double utilisationSince(LoopStats earlier) {
    double elapsed = Math.max(1, uptimeNanos - earlier.uptimeNanos);
    return Math.clamp((busyNanos - earlier.busyNanos) / elapsed, 0.0, 1.0);
  }

  /**
   * {@return the mean scheduling delay of all loops between two readings, or 0 if none}
   *
   * @param earlier an earlier reading of the same loop
   */
  public long delayNanosSince(LoopStats earlier) {
    return turns == earlier.turns ? 0 : (turnNanos - earlier.turnNanos) / (turns - earlier.turns);
  }
}
