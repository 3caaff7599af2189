package io.lazyloop.internal.tuner;

import io.lazyloop.internal.Load;

/**
 * What the target did during some of the tuner's ticks.
 *
 * @param done the growth of each total, and the most work seen running
 * @param saturatedNanos the ticks at which every slot was taken, or a post had found no room
 * @param slotNanos the time for which slots were in use, estimated from what ran at each tick
 */
record TunerWindow(long nanos, Load done, long saturatedNanos, double slotNanos) {
  static final TunerWindow EMPTY = new TunerWindow(0, new Load(0, 0, 0, 0, 0, 0, 0), 0, 0);

  /** The window of one tick, during which the limit was {@code limit}. */
  static TunerWindow between(Load before, Load now, long nanos, int limit) {
    Load done = now.plus(before, -1, now.running());
    boolean saturated = now.running() >= limit || done.fullPosts() + done.quotaPosts() > 0;
    return new TunerWindow(nanos, done, saturated ? nanos : 0, (double) now.running() * nanos);
  }

  TunerWindow plus(TunerWindow other) {
    return new TunerWindow(
        nanos + other.nanos,
        done.plus(other.done, 1, Math.max(done.running(), other.done.running())),
        saturatedNanos + other.saturatedNanos,
        slotNanos + other.slotNanos);
  }

  long ended() {
    return done.completed() + done.failed();
  }

  double perSecond(long count) {
    return count * 1e9 / Math.max(1, nanos);
  }

  double goalPerSecond() {
    return perSecond(done.goal());
  }

  double failedShare() {
    return (double) done.failed() / Math.max(1, ended());
  }

  /** The mean time in a slot, by Little's law. So no task has to read a clock. */
  double latencyNanos() {
    return slotNanos / Math.max(1, ended());
  }

  /** The share of the time for which the limit, and not the demand, decided how much ran. */
  double saturation() {
    return (double) saturatedNanos / Math.max(1, nanos);
  }
}
