package io.lazyloop.internal.policy;

/** Every number of the scheduling policy, with what chose it. */
public final class Tuning {
  /** A task that has waited this long is worth another core: a wake-up takes about as long. */
  public static final long OVERDUE_NANOS = 50_000;

  /** A thread that runs on for this long after waking another should have woken a loop for it. */
  public static final long HAND_OVER_NANOS = 25_000;

  /** A shorter wait is not worth a steal. With half of it, locks and latches gained little. */
  public static final long STEAL_NANOS = 2_000;

  /** The standby and a busy loop poll this often. An empty poll costs under 1% of that. */
  public static final long POLL_GAP_NANOS = 100_000;

  /** A slow slice has its loop watched for this many times its length, as a look costs a tenth. */
  public static final int WATCH_FACTOR = 10;

  /** No class of work keeps another waiting for longer than this, and one slice. It is a guess. */
  public static final long QUANTUM_NANOS = 1_000_000;

  /** A loop that nobody woke looks at this many others, so that idling costs no more at scale. */
  public static final int VICTIMS_PER_SEARCH = 8;

  /** After this many waits in a row on another loop, a thread's descriptor follows it. */
  public static final int WAITS_BEFORE_MOVE = 4;

  /** A loop's load is averaged over this long, which is many requests and little of a burst. */
  public static final long LOAD_WINDOW_NANOS = 10_000_000;

  /** The watchdog looks once in this many stall times, as each look costs as much as a request. */
  public static final int STALLS_PER_LOOK = 3;

  /**
   * This many children in a row that compute make a batch. If one request in a hundred is slow, two
   * in a row come every few seconds, and three every few minutes.
   */
  public static final int BATCH_CHILDREN = 3;

  /**
   * A thread goes by its siblings for this many slices, which cover a round trip or two. With twice
   * as many, an acceptor that had served five connections waited behind its computing siblings.
   */
  public static final int YOUNG_SLICES = 4;

  /**
   * Relief lets this many slices compute beyond the cores. At 70% load, random arrivals need more
   * for 0.3% of the time, on any number of cores.
   */
  public static final int MAX_EXTRAS = 16;

  /**
   * The least that an extra adds to its nice value. With 0 a batch's first result came 1.3 times
   * later than on stock; with 10 an extra beside busy platform threads took six times as long.
   */
  public static final int EXTRA_NICENESS = 5;

  /**
   * How long a thread that has started waits for a core, and a quiet loop for a spare. An
   * unexplained wait counts as computing for as long. It is a guess.
   */
  public static final long PATIENCE_NANOS = 100_000_000;

  /**
   * A wait that lasts this long will not end by itself: one inside the JVM is not for the
   * collector, and the computations ahead of a queued task may be spinning for it. It is a guess.
   */
  public static final long STUCK_NANOS = 1_000_000_000;

  private Tuning() {}
}
