package io.lazyloop.internal.tuner;

/**
 * What a lane or pool did during some of the tuner's ticks.
 *
 * @param saturatedTicks the ticks at which every slot was taken, or a post had found no room since
 *     the tick before
 * @param peakRunning the most work seen running at a tick
 */
record TunerWindow(
    int ticks,
    long nanos,
    long completed,
    long fullPosts,
    long quotaPosts,
    long emptyPolls,
    int saturatedTicks,
    int peakRunning) {
  static final TunerWindow EMPTY = new TunerWindow(0, 0, 0, 0, 0, 0, 0, 0);

  TunerWindow plus(TunerWindow other) {
    return new TunerWindow(
        ticks + other.ticks,
        nanos + other.nanos,
        completed + other.completed,
        fullPosts + other.fullPosts,
        quotaPosts + other.quotaPosts,
        emptyPolls + other.emptyPolls,
        saturatedTicks + other.saturatedTicks,
        Math.max(peakRunning, other.peakRunning));
  }

  double perSecond() {
    return completed * 1e9 / Math.max(1, nanos);
  }

  double saturation() {
    return (double) saturatedTicks / Math.max(1, ticks);
  }
}
