package io.lazyloop.internal.policy;

/**
 * The numbers of the scheduling policy, but for the weights in {@link SliceLength}. Those that
 * concern relief are multiples of the {@code stall} option, whose default is 2 ms.
 */
public final class Tuning {
  /**
   * A task that has waited this long is worth another core. Waking a loop takes about as long
   * again, which makes the promised 0.1 ms.
   */
  public static final long OVERDUE_NANOS = 50_000;

  /** A task behind a longer slice than this would start sooner on a loop that must be woken. */
  public static final long BRIEF_NANOS = 30_000;

  /** The standby loop sleeps this long between looks. Linux adds 0.05 ms of timer slack. */
  public static final long STANDBY_SLEEP_NANOS = 50_000;

  /** The time from one of the standby's looks to the next, with that slack. */
  public static final long LOOK_NANOS = 100_000;

  /** About the CPU time that it costs to wake another loop, or to have the standby look once. */
  public static final long WAKE_UP_NANOS = 10_000;

  /** On a busy loop, a thread that waits this soon after waking another is not worth a call. */
  public static final long HAND_OVER_NANOS = 3_000;

  /** With no core free, a task is overdue only after as long as a helper may wait for a CPU. */
  public static final long CROWDED_OVERDUE_NANOS = 3_000_000;

  /** With no core free, calls and looks are this far apart, which makes their cost about 1%. */
  public static final long CROWDED_GAP_NANOS = 1_000_000;

  /** The kernel counts idle time in steps of 10 ms, so the free cores are averaged over this. */
  public static final long CORE_WINDOW_NANOS = 100_000_000;

  /** In one of this many such windows, the loops try whether they can get more cores. */
  public static final int WINDOWS_PER_TRIAL = 20;

  /**
   * The kernel's time slice for the watchdog, and for the loops while some thread computes. It is
   * the least that Linux allows, so that they take the CPU from that thread as soon as they wake.
   */
  public static final long SHORT_TIME_SLICE_NANOS = 100_000;

  /**
   * The kernel's time slice for a carrier that computes. It is just above Linux's longest default,
   * so that any thread of the application takes the CPU from it on waking.
   */
  public static final long LONG_TIME_SLICE_NANOS = 3_500_000;

  /** A loop that keeps finding itself on another's CPU moves ever more rarely, down to this. */
  public static final long MAX_MOVE_GAP_NANOS = 64_000_000;

  /**
   * A loop whose work last came from another thread this soon spins for as long before it sleeps.
   */
  public static final long SPIN_NANOS = 12_000;

  /** Work of unknown length is watched for this many looks: the first may come too early. */
  public static final int MIN_LOOKS = 2;

  /** One pause of the JVM buys no more than this many looks, which last about 0.1 s. */
  public static final int MAX_LOOKS = 1000;

  /** A loop that nobody woke looks at this many others, so that idling costs no more at scale. */
  public static final int VICTIMS_PER_SEARCH = 8;

  /** A thread that breaks a habit twice within this many chances is distrusted for as many. */
  public static final int HABIT_MEMORY = 63;

  /** Threads that wake each other get this many slices in a row before the queue has one. */
  public static final int RUN_NEXT_STREAK = 3;

  /** A busy loop polls between turns no more often than this, as the events only join the tail. */
  public static final long MIN_POLL_GAP_NANOS = 100_000;

  /** A loop that never runs dry polls, and looks after other loops, at least this often. */
  public static final long MAX_POLL_GAP_NANOS = 1_000_000;

  /** With fewer threads in a turn, batching their sends costs as much as it saves. */
  public static final int MIN_BATCHED_TURN = 4;

  /** After this many waits in a row on another loop, a thread's descriptor follows it. */
  public static final int WAITS_BEFORE_MOVE = 4;

  /** A loop less busy than this has time to spare, so a call can only shorten one task's wait. */
  public static final int BUSY_PERCENT = 75;

  /** A loop this busy limits the program, and shares whatever waits, however briefly. */
  public static final int SATURATED_PERCENT = 95;

  /** One loop's load must pass another's by this much of a core to be more than chance. */
  public static final int BUSIER_PERCENT = 25;

  /** A loop's load is averaged over this long, which is many requests and little of a burst. */
  public static final long LOAD_WINDOW_NANOS = 10_000_000;

  /** A poll with fewer requests shows a load at which a pause would not pay for its sleep. */
  public static final int PACED_REQUESTS = 12;

  /** After this many pauses a loop must find a queue without one, to go on pausing. */
  public static final int PAUSES_EARNED = 16;

  /** A peer that sends again within this many periods of pacing is waiting for each answer. */
  public static final int QUIET_PERIODS = 4;

  /** From the stall threshold divided by this, a slice hardly notices a move to another carrier. */
  public static final int LONG_SLICES_PER_STALL = 4;

  /** The watchdog looks once in this many thresholds, as each look costs as much as a request. */
  public static final int STALLS_PER_LOOK = 3;

  /** While other loops answer for it, a slice may keep its loop for this many thresholds. */
  public static final int COVERED_STALLS = 50;

  /** After this many thresholds in which no long slice has ended, one more thread may compute. */
  public static final int FIRST_GROWTH_STALLS = 12;

  /** What earlier slices have shown lengthens a new wait to at most this many such intervals. */
  public static final int REMEMBERED_INTERVALS = 8;

  /** With the heap tight, a stalled loop waits this many thresholds for a carrier. */
  public static final int TIGHT_HEAP_STALLS = 500;

  /** A carrier whose CPU clock stands still for this long is not just waiting for a CPU. */
  public static final long LONGEST_WAIT_FOR_CPU_NANOS = 30_000_000;

  /** The next thread may need this share of what those in progress hold on average. */
  public static final int HEAP_MARGIN_PERCENT = 150;

  private Tuning() {}
}
