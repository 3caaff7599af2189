package io.lazyloop.servlet;

import org.jspecify.annotations.Nullable;

/**
 * Finds how many requests a backend bears at once. A full pool leaves the CPUs idle, so no
 * scheduling delay shows it. A limit moves the pool's queue into the lane, which can refuse it.
 *
 * <p>A {@link io.lazyloop.Tuner} always keeps a limit and takes seconds to move it, which suits
 * callers that wait. Here a limit that is too low refuses healthy requests, so there is none until
 * a queue is seen to grow, and it goes at the first sign that it is wrong.
 *
 * <pre>
 * open     concurrency and latency climb, and throughput does not  limited
 * limited  throughput collapses: the requests were in no queue     open
 * limited  the first cut costs throughput, and saves no latency    open
 * limited  no request has waited for the limit for a while         open
 * </pre>
 *
 * <p>By Little's law, a backend needs its throughput times its latency without a queue. As in BBR,
 * the first is a recent maximum, and the second is probed now and then under a lower limit. The
 * caller supplies the time. This object's monitor guards all fields.
 */
final class BackendLimit {
  /** What is limited. */
  interface Gate {
    void set(int slots, int places);
  }

  /** While it is open, the target delay is what bounds the queue. */
  static final int OPEN_QUEUE = 100_000;

  /** A waiting request takes some 100 KB in Tomcat, and lengthens each collection. */
  private static final long LONGEST_QUEUE_NANOS = 600_000_000;

  private static final long WINDOW_NANOS = 40_000_000;
  private static final int WINDOW_REQUESTS = 40;
  private static final long LONGEST_WINDOW_NANOS = 1_000_000_000;

  /** Throughput that differs by less than this factor between two windows counts as the same. */
  private static final double NOISE = 1.55;

  // What a growing queue must show. One step of latency is a slower backend, and no queue.
  private static final int RISES = 3;
  private static final double RISE = 1.1;
  private static final int WINDOWS_BETWEEN_RISES = 12;
  private static final double GROWTH = 2.5;
  private static final int LEAST_QUEUE = 16;
  private static final long LEAST_QUEUE_NANOS = 25_000_000;

  /** A queue of this length, or of half the latency, stays at the backend to keep it busy. */
  private static final long SLACK_NANOS = 10_000_000;

  private static final int LEAST_LIMIT = 4;
  private static final double PEAK_DECAY = 0.95;
  private static final double PROBE = 0.7;
  private static final int WINDOWS_BETWEEN_PROBES = 10;
  private static final double COLLAPSE = 1 / 3.0;
  private static final double HOLDS = 0.6;
  private static final double LONGEST_COLLAPSE_NANOS = 400e6;
  private static final double HELD_MEMORY_NANOS = 2e9;
  private static final long UNUSED_NANOS = 500_000_000;

  /**
   * A window's means. Throughput is in requests a nanosecond. The typical latency is the geometric
   * mean, which climbs when most requests queue, and hardly when slow ones join quick ones.
   */
  private record Window(
      double concurrency, double throughput, double latencyNanos, double typicalNanos) {
    boolean hasThroughputOf(Window other) {
      return throughput < NOISE * other.throughput && other.throughput < NOISE * throughput;
    }

    /** A queue delays all requests alike, unlike a mixture of quick and slow ones. */
    boolean isAlike() {
      return 2 * typicalNanos >= latencyNanos;
    }

    /** Slots of requests that seldom end within a window, such as streams and long polls. */
    double held() {
      return Math.max(0, concurrency - throughput * latencyNanos);
    }
  }

  private final int ceiling;
  private final Gate gate;

  private int running;
  private long nowNanos;
  private long lastWaitNanos;
  private long unusedNanos;

  /** Until then the CPU may be busy with what arrived during a pause, and throughput is low. */
  private long recoveredNanos;

  // The sums of the present window.
  private long windowStartNanos;
  private int leastRunning;
  private long lengthNanos;
  private long longestStepNanos;
  private double runningNanos;
  private int ended;
  private int timed;
  private double timedNanos;
  private double timedLogs;

  /** Only requests that began since then are timed, as only they show the present limit. */
  private long changedNanos;

  /** Null while it is open. */
  private @Nullable Limited limited;

  /** The window with which latency and concurrency may have begun to climb. */
  private @Nullable Window foot;

  /** The slots that have been held for seconds. A queue that has just formed is not among them. */
  private double longHeld;

  /** Windows lengthen with the latency, so that a climb stands out from the noise at any height. */
  private double openWindowNanos = WINDOW_NANOS;

  private double heldAtFoot;
  private double highestLatencyNanos;
  private int rises;

  /** Whether the last window's throughput was not the foot's. One such does not end a climb. */
  private boolean strayed;

  private int windowsSinceRise;

  BackendLimit(int ceiling, Gate gate, long nowNanos) {
    this.ceiling = ceiling;
    this.gate = gate;
    this.nowNanos = lastWaitNanos = recoveredNanos = windowStartNanos = changedNanos = nowNanos;
  }

  /** A request has found no slot, or is still waiting for one. */
  synchronized void onWait(long atNanos) {
    advance(atNanos);
    lastWaitNanos = nowNanos;
    unusedNanos = 0;
  }

  synchronized void onBegin(long atNanos) {
    advance(atNanos);
    running++;
  }

  synchronized void onEnd(long beganNanos, long atNanos) {
    advance(atNanos);
    running--;
    longHeld = Math.min(longHeld, running);
    leastRunning = Math.min(leastRunning, running);
    ended++;
    if (limited == null || beganNanos - changedNanos >= 0) {
      timed++;
      timedNanos += (double) (atNanos - beganNanos);
      timedLogs += Math.log1p((double) (atNanos - beganNanos));
    }
  }

  private void advance(long atNanos) {
    // Callers read the clock before they take the monitor, so they may come out of order.
    long step = Math.max(0, atNanos - nowNanos);
    nowNanos += step;
    // The longest step is left out, as it may have been a pause of the whole process.
    long counted = Math.min(step, longestStepNanos);
    longestStepNanos = Math.max(step, longestStepNanos);
    lengthNanos += counted;
    runningNanos += (double) running * counted;
    unusedNanos += running == 0 ? step : counted;
    if (step > WINDOW_NANOS) {
      recoveredNanos = nowNanos + 2 * step;
    }
    if (limited != null && unusedNanos >= UNUSED_NANOS) {
      open();
    }
    long length = lengthNanos;
    if (limited == null ? !openWindowIsOver() : length < limited.windowNanos()) {
      return;
    }
    var window =
        new Window(
            runningNanos / length,
            (double) ended / length,
            timedNanos / timed,
            Math.exp(timedLogs / timed));
    if (limited == null) {
      openWindowNanos = Math.clamp(window.latencyNanos / 2, WINDOW_NANOS, LONGEST_WINDOW_NANOS);
      watch(window);
      double weight = Math.min(length, WINDOW_NANOS) / HELD_MEMORY_NANOS;
      longHeld = Math.min(window.held(), longHeld + weight * (window.held() - longHeld));
    } else {
      limited.adjust(window);
    }
    startWindow();
  }

  private boolean openWindowIsOver() {
    boolean surges = running > NOISE * leastRunning + LEAST_QUEUE;
    return ended >= WINDOW_REQUESTS && lengthNanos >= (surges ? WINDOW_NANOS : openWindowNanos);
  }

  private void startWindow() {
    leastRunning = running;
    windowStartNanos = nowNanos;
    lengthNanos = longestStepNanos = 0;
    runningNanos = timedNanos = timedLogs = ended = timed = 0;
  }

  private void watch(Window window) {
    boolean strayedBefore = strayed;
    strayed = foot != null && !window.hasThroughputOf(foot);
    if (foot == null
        || (strayed && (strayedBefore || rises == 0))
        || window.typicalNanos <= foot.typicalNanos
        || ++windowsSinceRise > WINDOWS_BETWEEN_RISES) {
      foot = window;
      strayed = false;
      heldAtFoot = longHeld;
      highestLatencyNanos = window.typicalNanos;
      rises = windowsSinceRise = 0;
    } else if (!strayed && window.typicalNanos > RISE * highestLatencyNanos) {
      highestLatencyNanos = window.typicalNanos;
      windowsSinceRise = 0;
      if (++rises >= RISES
          && window.concurrency - heldAtFoot
              >= GROWTH * (foot.concurrency - heldAtFoot) + LEAST_QUEUE
          && window.isAlike()
          && window.typicalNanos >= 2 * foot.typicalNanos + LEAST_QUEUE_NANOS) {
        limited = new Limited(foot, window);
      }
    }
  }

  private void open() {
    limited = null;
    foot = null;
    openWindowNanos = WINDOW_NANOS;
    startWindow();
    gate.set(ceiling, OPEN_QUEUE);
  }

  /** What is known of the backend while there is a limit. */
  private final class Limited {
    private final double queuedNanos;
    private double peakThroughput;
    private double unqueuedNanos;
    private int windowsToProbe;
    private boolean onTrial = true;
    private boolean probing = true;
    private double heldUpNanos;
    private long collapsedNanos;

    Limited(Window foot, Window top) {
      peakThroughput = (foot.throughput + top.throughput) / 2;
      queuedNanos = top.latencyNanos;
      unqueuedNanos = foot.latencyNanos;
      unusedNanos = 0;
      limitTo(heldAtFoot + peakThroughput * (unqueuedNanos + SLACK_NANOS));
    }

    double windowNanos() {
      return Math.max(
          WINDOW_NANOS, Math.max(WINDOW_REQUESTS / peakThroughput, onTrial ? 0 : unqueuedNanos));
    }

    void adjust(Window window) {
      if (window.throughput < (onTrial ? HOLDS : COLLAPSE) * peakThroughput) {
        // A mass of refusals keeps the CPU for a moment, so a limit that has held gets more time.
        collapsedNanos += lengthNanos;
        double patience =
            Math.max(1.5 * windowNanos(), Math.min(heldUpNanos / 2, LONGEST_COLLAPSE_NANOS));
        if (collapsedNanos > Math.max(patience, (double) lengthNanos)
            && (ended == 0 || nowNanos - recoveredNanos >= 0)) {
          open();
        }
        return;
      }
      collapsedNanos = 0;
      heldUpNanos += (double) lengthNanos;
      if (timed < 0.9 * ended || lastWaitNanos - windowStartNanos < 0) {
        return; // This window does not show what the present limit does.
      }
      if (onTrial
          && window.latencyNanos * RISE > queuedNanos
          && window.throughput * RISE < peakThroughput) {
        open();
      } else {
        follow(window);
      }
    }

    private void follow(Window window) {
      // Answers come in bunches, so a count can overstate what the slots allow.
      double throughput = Math.min(window.throughput, window.concurrency / window.latencyNanos);
      peakThroughput = Math.max(throughput, PEAK_DECAY * peakThroughput);
      if (probing) {
        boolean fell = onTrial || window.latencyNanos * RISE < unqueuedNanos;
        windowsToProbe = fell ? 0 : WINDOWS_BETWEEN_PROBES;
        unqueuedNanos = window.latencyNanos;
      }
      onTrial = false;
      probing = windowsToProbe-- == 0;
      double slackNanos = Math.max(SLACK_NANOS, unqueuedNanos / 2);
      limitTo(
          window.held()
              + (probing
                  ? PROBE * throughput * unqueuedNanos
                  : peakThroughput * (unqueuedNanos + slackNanos)));
    }

    private void limitTo(double slots) {
      changedNanos = nowNanos;
      gate.set(
          Math.min(ceiling, Math.max(LEAST_LIMIT, (int) Math.ceil(slots))),
          LEAST_QUEUE + (int) (peakThroughput * LONGEST_QUEUE_NANOS));
    }
  }
}
