package io.lazyloop.internal.timer;

import static java.util.Objects.requireNonNull;

import io.lazyloop.internal.jdk.NotInlined;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Timers by deadline, in a four-way heap from which any can be removed. For one thread at a time.
 */
final class TimerHeap {
  private static final int MIN_CAPACITY = 64;

  // The deadlines stand apart so that comparing them touches no timer.
  private long[] deadlines = new long[MIN_CAPACITY];
  private @Nullable Timer[] timers = new Timer[MIN_CAPACITY];
  private int size;

  int size() {
    return size;
  }

  long firstDeadline() {
    return deadlines[0];
  }

  Timer first() {
    return requireNonNull(timers[0]);
  }

  /** After this, one {@link #add} needs no memory. */
  void reserve() {
    if (size == timers.length) {
      resize(size + size / 2);
    }
  }

  void add(Timer timer) {
    reserve();
    siftUp(size++, timer, timer.deadlineNanos);
  }

  @NotInlined
  void remove(Timer timer) {
    int hole = timer.index;
    if (hole < 0) {
      return;
    }
    timer.index = -1;
    Timer last = requireNonNull(timers[--size]);
    timers[size] = null;
    if (hole < size) {
      long deadline = deadlines[size];
      siftUp(sink(hole, deadline), last, deadline);
    }
    if (size < timers.length / 4 && timers.length > 16 * MIN_CAPACITY) {
      try {
        resize(timers.length / 2);
      } catch (OutOfMemoryError ignored) {
        // The larger arrays still serve.
      }
    }
  }

  /** Moves a hole down past every child that is due before the deadline. */
  private int sink(int hole, long deadline) {
    for (int child; (child = 4 * hole + 1) < size; hole = child) {
      for (int other = child + 1, end = Math.min(child + 4, size); other < end; other++) {
        if (deadlines[other] - deadlines[child] < 0) {
          child = other;
        }
      }
      if (deadlines[child] - deadline >= 0) {
        break;
      }
      place(hole, requireNonNull(timers[child]), deadlines[child]);
    }
    return hole;
  }

  private void siftUp(int hole, Timer timer, long deadline) {
    while (hole > 0 && deadline - deadlines[(hole - 1) / 4] < 0) {
      int parent = (hole - 1) / 4;
      place(hole, requireNonNull(timers[parent]), deadlines[parent]);
      hole = parent;
    }
    place(hole, timer, deadline);
  }

  private void place(int index, Timer timer, long deadline) {
    timers[index] = timer;
    deadlines[index] = deadline;
    timer.index = index;
  }

  private void resize(int capacity) {
    long[] newDeadlines = Arrays.copyOf(deadlines, capacity);
    timers = Arrays.copyOf(timers, capacity);
    deadlines = newDeadlines;
  }
}
