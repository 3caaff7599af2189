package io.lazyloop;

/**
 * Tells a worker when it has had its loop for long enough. Reading the clock costs as much as a
 * short task, so it is read ever less often while tasks stay short. Confined to one worker.
 */
final class Turn {
  private static final long LENGTH_NANOS = 100_000;
  private static final long SHORT_STRIDE_NANOS = 4_000;
  private static final int MAX_STRIDE = 16;

  private long startNanos;
  private long checkedNanos;
  private int stride;
  private int tasksUntilCheck;

  Turn() {
    restart();
  }

  void restart() {
    startNanos = System.nanoTime();
    checkedNanos = startNanos;
    stride = 1;
    tasksUntilCheck = 1;
  }

  /** Called after each task. */
  boolean isOver() {
    if (--tasksUntilCheck > 0) {
      return false;
    }
    long now = System.nanoTime();
    stride = now - checkedNanos < SHORT_STRIDE_NANOS ? Math.min(2 * stride, MAX_STRIDE) : 1;
    tasksUntilCheck = stride;
    checkedNanos = now;
    return now - startNanos >= LENGTH_NANOS;
  }
}
