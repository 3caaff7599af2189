package io.lazyloop.internal.loop;

/**
 * The handshake by which no thread or process inherits a carrier's lowered priority. Without
 * privilege a priority cannot be raised again.
 *
 * <pre>
 * watchdog                              slice
 * 1. marks the carrier as lowered       1. says that it starts a thread or a process
 * 2. lowers it, unless the slice has    2. does so itself, unless the carrier is marked
 *    said so
 * </pre>
 *
 * Each writes before it reads, so at least one sees the other.
 */
public final class Priority {
  /** Set for good by the watchdog. The carrier serves no loop again. */
  private volatile boolean lowered;

  /** Set by a slice, and cleared by the carrier as the slice ends. */
  private volatile boolean spawning;

  /** Watchdog. What has been added to the carrier's nice value. */
  private int niceness;

  /** Watchdog. Returns how much it must now have the kernel add, to reach a positive total. */
  public int lowerTo(int wanted) {
    lowered = true;
    int step = spawning ? 0 : Math.max(0, wanted - niceness);
    niceness += step;
    return step;
  }

  /** Returns whether the running slice may start a thread or a process itself. */
  public boolean trySpawn() {
    spawning = true;
    return !lowered;
  }

  public boolean isLowered() {
    return lowered;
  }

  void sliceEnded() {
    if (spawning) {
      spawning = false;
    }
  }
}
