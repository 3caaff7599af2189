package io.lazyloop.internal.tuner;

import io.lazyloop.internal.Load;

/**
 * What the target did during some of the tuner's ticks.
 *
 * @param goal the completions that the search counts: those of one band, or all
 * @param saturatedTicks the ticks at which every slot was taken, or a post had found no room since
 *     the tick before
 * @param peakRunning the most work seen running at a tick
 * @param slotNanos the time for which slots were in use, estimated from what ran at each tick
 */
record TunerWindow(
    int ticks,
    long nanos,
    long completed,
    long goal,
    long failed,
    long fullPosts,
    long quotaPosts,
    long emptyPolls,
    int saturatedTicks,
    int peakRunning,
    double slotNanos) {
  static final TunerWindow EMPTY = new TunerWindow(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);

  /** The window of one tick, during which the limit was {@code limit}. */
  static TunerWindow between(Load before, Load now, long nanos, int limit) {
    long fullPosts = now.fullPosts() - before.fullPosts();
    long quotaPosts = now.quotaPosts() - before.quotaPosts();
    return new TunerWindow(
        1,
        nanos,
        now.completed() - before.completed(),
        now.goal() - before.goal(),
        now.failed() - before.failed(),
        fullPosts,
        quotaPosts,
        now.emptyPolls() - before.emptyPolls(),
        now.running() >= limit || fullPosts + quotaPosts > 0 ? 1 : 0,
        now.running(),
        (double) now.running() * nanos);
  }

  TunerWindow plus(TunerWindow other) {
    return new TunerWindow(
        ticks + other.ticks,
        nanos + other.nanos,
        completed + other.completed,
        goal + other.goal,
        failed + other.failed,
        fullPosts + other.fullPosts,
        quotaPosts + other.quotaPosts,
        emptyPolls + other.emptyPolls,
        saturatedTicks + other.saturatedTicks,
        Math.max(peakRunning, other.peakRunning),
        slotNanos + other.slotNanos);
  }

  long ended() {
    return completed + failed;
  }

  double goalPerSecond() {
    return goal * 1e9 / Math.max(1, nanos);
  }

  double completedPerSecond() {
    return completed * 1e9 / Math.max(1, nanos);
  }

  double endedPerNano() {
    return (double) ended() / Math.max(1, nanos);
  }

  double failedShare() {
    return (double) failed / Math.max(1, ended());
  }

  double meanRunning() {
    return slotNanos / Math.max(1, nanos);
  }

  /** The mean time in a slot, by Little's law. So no task has to read a clock. */
  double latencyNanos() {
    return slotNanos / Math.max(1, ended());
  }

  double saturation() {
    return (double) saturatedTicks / Math.max(1, ticks);
  }

  /** Whether the limit, and not the demand, decided how much ran. */
  boolean isSaturated() {
    return saturation() > 0.5;
  }
}
