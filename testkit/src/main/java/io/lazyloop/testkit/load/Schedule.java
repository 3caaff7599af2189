package io.lazyloop.testkit.load;

import java.util.SplittableRandom;

/** When the requests of an open loop fall due, counted from the start of a run. */
final class Schedule {
  private final Load load;

  /** The seed is fixed, so that every server meets the same arrivals. */
  private final SplittableRandom random = new SplittableRandom(1);

  /** How many mean gaps lie before the next request. */
  private double gaps;

  Schedule(Load load) {
    this.load = load;
  }

  long dueNanos() {
    return (long) (gaps * 1e9 / load.perSecond());
  }

  void advance() {
    gaps += load.random() ? random.nextExponential() : 1;
  }
}
