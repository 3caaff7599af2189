package io.lazyloop.internal.loop;

/**
 * How busy a loop is, which decides placement, stealing and batching. Its holder writes every
 * field. Others read them without ordering: a stale figure costs speed and nothing else.
 */
public final class LoopLoad {
  /** Below this, what a slice costs to schedule matters more than what it does. */
  private static final long SHORT_SLICE_NANOS = 50_000;

  /** Below this, a task costs as much to move to another core as to run. */
  private static final long TINY_SLICE_NANOS = 2_000;

  private static final int MAX_TINY_SCORE = 32;
  private static final int TINY_SCORE_PENALTY = 4;

  private static final long LONG_SLICE_NANOS = 200_000;

  /** Caps what one pause of the JVM does to the average. */
  private static final long MAX_SAMPLE_NANOS = 4_000_000;

  private static final long WINDOW_NANOS = 10_000_000;
  private static final int LONG_SLICE_SCORE = 4;
  private static final int LONG_RUN_SCORE = 4 * LONG_SLICE_SCORE;

  private final long createdNanos = System.nanoTime();
  private long typicalSliceNanos;

  /** Rises with long slices and falls with short ones: several long ones in a row make a run. */
  private int longScore;

  /** Rises with tiny slices and falls faster with others. Unlike the average, it ignores a few. */
  private int tinyScore;

  private boolean longRunnersWake;
  private long lastLongNanos;
  private long shorterOfLastLongNanos;

  private long windowStartNanos = createdNanos;
  private long idleNanosAtWindowStart;
  private int busyPercent;
  private long idleNanos;

  /** When the current sleep began, or 0. */
  private long asleepSinceNanos;

  LoopLoad() {}

  void sliceEnded(long nanos, boolean wasWakeUp) {
    typicalSliceNanos += (Math.min(nanos, MAX_SAMPLE_NANOS) - typicalSliceNanos) >> 3;
    tinyScore =
        nanos < TINY_SLICE_NANOS
            ? Math.min(tinyScore + 1, MAX_TINY_SCORE)
            : Math.max(tinyScore - TINY_SCORE_PENALTY, 0);
    if (nanos > LONG_SLICE_NANOS) {
      shorterOfLastLongNanos = Math.min(lastLongNanos, nanos);
      lastLongNanos = nanos;
      longRunnersWake = wasWakeUp;
      longScore = Math.min(longScore + LONG_SLICE_SCORE, 2 * LONG_RUN_SCORE);
    } else if (longScore > 0) {
      longScore--;
    }
  }

  void sleepBegan(long now) {
    asleepSinceNanos = now;
  }

  void sleepEnded(long now) {
    long slept = now - asleepSinceNanos;
    asleepSinceNanos = 0;
    idleNanos += slept;
  }

  void updateWindow(long now) {
    long elapsed = now - windowStartNanos;
    if (elapsed >= WINDOW_NANOS) {
      busyPercent = (int) (100 - 100 * (idleNanos - idleNanosAtWindowStart) / elapsed);
      windowStartNanos = now;
      idleNanosAtWindowStart = idleNanos;
    }
  }

  void forgetLongRun() {
    longScore = 0;
    typicalSliceNanos = 0;
  }

  long typicalSliceNanos() {
    return typicalSliceNanos;
  }

  boolean hasTinySlices() {
    return tinyScore > MAX_TINY_SCORE / 2;
  }

  boolean hasShortSlices() {
    return typicalSliceNanos < SHORT_SLICE_NANOS && longScore == 0;
  }

  /** Whether the last long slice began with I/O or a timer. If not, those that do may go first. */
  boolean longRunnersWake() {
    return longRunnersWake;
  }

  /** In a run of long slices, how long the next may take, even with relief; otherwise 0. */
  long longRunNanos() {
    // Of the last two, since one may have held a pause of the JVM.
    return longScore >= LONG_RUN_SCORE ? shorterOfLastLongNanos : 0;
  }

  /** The share of the last few milliseconds that the loop was awake. */
  int busyPercent(long now) {
    long since = asleepSinceNanos;
    return since != 0 && now - since > WINDOW_NANOS ? 0 : busyPercent;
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
