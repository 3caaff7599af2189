package io.lazyloop.internal.lane;

import io.lazyloop.internal.link.AgentLink;

/**
 * Tells a worker when it has run for long enough without waiting, and should yield its loop.
 * Reading the clock costs as much as a short task, so it is read ever less often while tasks stay
 * short. Only that worker uses it.
 */
final class TimeSlice {
  private static final long LENGTH_NANOS = 100_000;
  private static final long SHORT_STRIDE_NANOS = 4_000;
  private static final int MAX_STRIDE = 16;

  private long sliceNanosAtCheck;
  private int stride = 1;
  private int tasksUntilCheck = 1;

  /** Called after each task. A task that blocked has begun a new slice. */
  boolean isOver() {
    if (--tasksUntilCheck > 0) {
      return false;
    }
    long sliceNanos = AgentLink.sliceNanos();
    long strideNanos = sliceNanos - sliceNanosAtCheck;
    boolean over = sliceNanos >= LENGTH_NANOS;
    stride = !over && strideNanos < SHORT_STRIDE_NANOS ? Math.min(2 * stride, MAX_STRIDE) : 1;
    tasksUntilCheck = stride;
    sliceNanosAtCheck = over ? 0 : sliceNanos;
    return over;
  }
}
