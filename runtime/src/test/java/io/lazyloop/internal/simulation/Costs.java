package io.lazyloop.internal.simulation;

/** What the simulated machine charges, in nanoseconds. */
final class Costs {
  static final long CLOCK_READ = 25;
  static final long CPU_CLOCK_READ = 400;
  static final long MOUNT = 300;
  static final long POLL = 700;
  static final long WAKE_CALL = 2_500;
  static final long SLEEP_AND_RESUME = 4_000;

  /** A sleeper runs between one and two times this long after it was woken. */
  static final long WAKE_LATENCY = 12_000;

  static final long TIMER_SLACK = 50_000;
  static final long DESCRIPTOR_MOVE = 3_000;
  static final long THREAD_START = 100_000;

  /** Threads that outnumber the cores share them in steps of this length. */
  static final long TIME_STEP = 500_000;

  /** Linux gives a thread this many times the share of one whose nice value is one higher. */
  static final double WEIGHT_PER_NICE = 1.25;

  private Costs() {}
}
