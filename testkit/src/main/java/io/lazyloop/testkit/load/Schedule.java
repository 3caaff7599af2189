package io.lazyloop.testkit.load;

import java.util.SplittableRandom;

/** When the requests of an open loop fall due, counted from the start of a run. */
public final class Schedule {
  private final Load load;

  /** The seed is fixed, so that every server meets the same arrivals. */
  private final SplittableRandom random = new SplittableRandom(1);

  /** How many mean gaps lie before the next request. */
  private double gaps;

  private boolean slow;

  public Schedule(Load load) {
    this.load = load;
  }

  public long dueNanos() {
    return (long) (gaps * 1e9 / load.perSecond());
  }

  /** Whether the request that falls due next is a slow one. */
  public boolean isSlow() {
    return slow;
  }

  public void advance() {
    gaps += load.random() ? random.nextExponential() : 1;
    slow = load.isMixed() && random.nextInt(load.perSecond()) < load.slowPerSecond();
  }
}
