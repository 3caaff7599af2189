package io.lazyloop.internal.policy;

/**
 * How many cores are left for the loops, by other processes and by carriers that compute off the
 * loops (promise 1). The loops from that index on have no core that idles for them. To wake one
 * only takes a core from somebody else, often the very client or database that it would wait for.
 */
public final class CoreGauge {
  private static final int UNKNOWN = Integer.MAX_VALUE;

  private final int loops;

  /** How many loops have a core. Written by the watchdog, and only when it changes. */
  private volatile int loopsWithCore;

  // Watchdog.
  private int processCores = UNKNOWN;
  private long readings;
  private long readNanos;
  private long lastAvailableNanos = -1;

  public CoreGauge(int loops, long now) {
    this.loops = loops;
    loopsWithCore = loops;
    readNanos = now - Tuning.CORE_WINDOW_NANOS;
  }

  public boolean isReadingDue(long now) {
    return now - readNanos >= Tuning.CORE_WINDOW_NANOS;
  }

  /**
   * Takes a reading of the CPU time that this process has used or could have had, which is negative
   * if it is not known. Half a core counts as one.
   */
  public void read(long availableNanos, long now) {
    long elapsed = now - readNanos;
    long cores = (availableNanos - lastAvailableNanos + elapsed / 2) / elapsed;
    // Work of a lower weight would give way, which only a window with every loop in use can show.
    boolean trial = readings++ % Tuning.WINDOWS_PER_TRIAL == 0;
    processCores = trial || availableNanos < 0 || lastAvailableNanos < 0 ? UNKNOWN : (int) cores;
    readNanos = now;
    lastAvailableNanos = availableNanos;
  }

  /** Publishes the figure, given how many carriers compute off the loops just now. */
  public void update(int computingOffLoops) {
    int left = Math.clamp(processCores - computingOffLoops, 1, loops);
    if (left != loopsWithCore) {
      loopsWithCore = left;
    }
  }

  public boolean hasCoreFor(int loop) {
    return loop < loopsWithCore;
  }
}
