package io.lazyloop.internal.loop;

/** Whether a loop's queue is long enough to call another loop to steal from it. */
final class Backlog {
  /** The wait that makes a backlog real: far above the 6 µs that it costs to wake another loop. */
  static final long REAL_NANOS = 200_000;

  /** The same for tiny tasks, which a second core ends hardly sooner, at twice the cost. */
  private static final long REAL_IF_TINY_NANOS = 1_000_000;

  /** So many tasks from one slice are a backlog, unless slices have been tiny. */
  private static final int BURST = 64;

  private final Loop loop;
  private final Scheduler scheduler;
  private final LoopLoad load;

  /** The invitation to steal. Written by the holder, and by the watchdog if it has no spare. */
  volatile boolean wantsHelp;

  // Holder.
  private long sinceNanos = System.nanoTime();
  private long lastCallNanos = sinceNanos;
  private int burstAdds;

  Backlog(Loop loop, Scheduler scheduler, LoopLoad load) {
    this.loop = loop;
    this.scheduler = scheduler;
    this.load = load;
  }

  /** Nothing waits. */
  void clear(long now) {
    sinceNanos = now;
    if (wantsHelp) {
      wantsHelp = false;
    }
  }

  long ageNanos(long now) {
    return now - sinceNanos;
  }

  /** Between slices, with so many tasks behind the next. */
  void weigh(int waiting, long now) {
    if (isReal(waiting, ageNanos(now))) {
      callForHelp(now);
    }
  }

  /** Within a slice, which has just added a task. Seldom reads the clock. */
  void weighAdded(int waiting, long sliceStartNanos) {
    // A helper may run dry and sleep again while this slice goes on adding.
    if (waiting > BURST && ++burstAdds % BURST == 0) {
      long now = System.nanoTime();
      if (!load.hasTinySlices() || isReal(waiting, now - sliceStartNanos)) {
        callForHelp(now);
      }
    } else if (!wantsHelp && isReal(waiting, 0)) {
      callForHelp(System.nanoTime());
    }
  }

  private boolean isReal(int waiting, long waitedNanos) {
    return load.hasTinySlices()
        ? waitedNanos > REAL_IF_TINY_NANOS
        : waitedNanos + waiting * load.typicalSliceNanos() > REAL_NANOS;
  }

  private void callForHelp(long now) {
    if (!wantsHelp) {
      wantsHelp = true;
    }
    if (now - lastCallNanos > REAL_NANOS) {
      lastCallNanos = now;
      scheduler.wakeIdleLoop(loop);
    }
  }
}
