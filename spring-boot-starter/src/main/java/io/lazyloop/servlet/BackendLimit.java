package io.lazyloop.servlet;

import io.lazyloop.servlet.QueueTrial.Verdict;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Finds how many requests a backend bears at once. A full pool leaves the CPUs idle, so no
 * scheduling delay shows it. A limit moves the pool's queue into the lane, which can refuse it.
 *
 * <p>A {@link io.lazyloop.Tuner} always keeps a limit and takes seconds to move it, which suits
 * callers that wait. Here a limit that is too low refuses healthy requests, so there is none until
 * a {@link QueueTrial} has shown a queue. A trial holds requests back before the lane, and so
 * refuses none itself.
 *
 * <pre>
 * open     latency and concurrency climb, and throughput does not  trial
 * trial    throughput falls, or arrivals no longer exceed it       open
 * trial    throughput holds, at a fraction of the latency          limited
 * trial    throughput holds, under a flood of arrivals             limited
 * limited  throughput collapses: the backend has changed           open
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
  static final int WINDOW_REQUESTS = 40;

  /** Concurrency must grow by this factor, so that a cut by as much still keeps a pool busy. */
  private static final int GROWTH = 3;

  /** A pool is taken to have been this full before its latency climbed. */
  private static final double HEALTHY_LOAD = 0.7;

  /** Chance makes shorter queues at 70% of a pool whose requests differ widely. */
  private static final int LEAST_QUEUE = 40;

  private static final long LEAST_QUEUE_NANOS = 25_000_000;

  /** A trial that finds no queue is followed by so many times its length without one. */
  private static final int REST = 3;

  /** Requests are let go one by one after such a trial, but on a full CPU that could last. */
  private static final long LONGEST_RELEASE_NANOS = 3_000_000_000L;

  /** A queue of this length, or of half the latency, stays at the backend to keep it busy. */
  private static final long SLACK_NANOS = 10_000_000;

  private static final int LEAST_LIMIT = 4;
  private static final double PEAK_DECAY = 0.95;
  private static final double PROBE = 0.7;

  /** Probes follow each other while each divides the latency by this much. */
  private static final double FALL = 1.1;

  private static final int WINDOWS_BETWEEN_PROBES = 10;
  private static final double COLLAPSE = 1 / 3.0;
  private static final double LONGEST_COLLAPSE_NANOS = 400e6;
  private static final double MEMORY_NANOS = 2e9;
  private static final long UNUSED_NANOS = 500_000_000;

  private final int ceiling;
  private final Gate gate;

  /** The turns of the requests that a trial has held back, oldest first. */
  private final Queue<CompletableFuture<?>> waiting = new ArrayDeque<>();

  private long trialEndNanos;
  private long nextTrialNanos;

  private int running;
  private long nowNanos;
  private long lastWaitNanos;
  private long unusedNanos;

  /** Until then the CPU may be busy with what arrived during a pause, and throughput is low. */
  private long recoveredNanos;

  // The sums of the present window.
  private long windowStartNanos;
  private long lengthNanos;
  private long longestStepNanos;
  private double runningNanos;
  private int ended;
  private int timed;
  private double timedNanos;
  private double timedLogs;

  /** Only requests that began since then are timed, as only they show the present limit. */
  private long changedNanos;

  /** Null unless there is a limit. */
  private @Nullable Limited limited;

  /** Null unless a trial runs. Written under the monitor, and read first without it. */
  private volatile @Nullable QueueTrial trial;

  /** The window from which latency may be climbing. */
  private @Nullable Window foot;

  /** The mean of the last seconds, which a backend that has just slowed has hardly moved. */
  private double usualThroughput;

  /** The slots that have been held for seconds. A queue that has just formed is not among them. */
  private double longHeld;

  BackendLimit(int ceiling, Gate gate, long nowNanos) {
    this.ceiling = ceiling;
    this.gate = gate;
    trialEndNanos = nextTrialNanos = nowNanos;
    this.nowNanos = lastWaitNanos = recoveredNanos = windowStartNanos = changedNanos = nowNanos;
  }

  /** How many requests may wait for a backend that gives so many answers a nanosecond. */
  static int placesFor(double throughput) {
    return LEAST_QUEUE + (int) (throughput * LONGEST_QUEUE_NANOS);
  }

  /**
   * Returns what a new request must wait for before it enters the lane, or null if nothing. One
   * that has waited calls {@link #onTurn}.
   */
  @Nullable CompletableFuture<?> turn() {
    if (trial == null) {
      return null;
    }
    synchronized (this) {
      QueueTrial present = trial;
      if (present == null || (waiting.isEmpty() && present.hasRoom(running))) {
        return null;
      }
      var turn = new CompletableFuture<Void>();
      waiting.add(turn);
      return turn;
    }
  }

  /**
   * After a trial, each request that it held lets the next one go. All at once, they would queue
   * for the CPU, and the lane would take that for overload.
   */
  synchronized void onTurn() {
    if (trial == null) {
      var _ = releaseOne();
    }
  }

  /** Returns whether any request waited. One that was interrupted has cancelled its turn. */
  private boolean releaseOne() {
    while (!waiting.isEmpty()) {
      if (waiting.remove().complete(null)) {
        return true;
      }
    }
    return false;
  }

  private void releaseAll() {
    while (releaseOne()) {}
  }

  /** A request has found no slot or no turn, or is still waiting for one. */
  synchronized void onWait(long atNanos) {
    advance(atNanos);
    lastWaitNanos = nowNanos;
    unusedNanos = 0;
    if (trial == null && nowNanos - trialEndNanos > LONGEST_RELEASE_NANOS) {
      releaseAll();
    }
  }

  synchronized void onBegin(long atNanos) {
    advance(atNanos);
    running++;
  }

  synchronized void onEnd(long beganNanos, long atNanos) {
    advance(atNanos);
    running--;
    longHeld = Math.min(longHeld, running);
    ended++;
    if (limited == null || beganNanos - changedNanos >= 0) {
      timed++;
      timedNanos += (double) (atNanos - beganNanos);
      timedLogs += Math.log1p((double) (atNanos - beganNanos));
    }
    QueueTrial present = trial;
    if (present != null) {
      present.onEnd(beganNanos, atNanos, running, waiting.size());
      if (present.hasRoom(running) && !releaseOne()) {
        conclude(present, Verdict.DRAINED);
      }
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
    if (limited != null && step > limited.windowNanos()) {
      changedNanos = nowNanos; // A probe would take the pause for the backend's own latency.
    }
    if (limited != null && unusedNanos >= Math.max(UNUSED_NANOS, 3 * limited.windowNanos())) {
      open();
    }
    QueueTrial present = trial;
    if (present != null) {
      // Long steps always count, or the trial would never end while few requests come.
      boolean isRecovering = step <= WINDOW_NANOS && nowNanos - recoveredNanos < 0;
      conclude(present, present.after(counted, isRecovering, waiting.size()));
    } else if (limited == null) {
      // Windows lengthen with the latency, so that noise does not end a long, slow climb.
      if (ended >= WINDOW_REQUESTS
          && (double) lengthNanos >= Math.max(WINDOW_NANOS, timedNanos / timed / 2)) {
        watch(window());
        startWindow();
      }
    } else if (lengthNanos >= limited.windowNanos()) {
      limited.adjust(window());
      startWindow();
    }
  }

  private Window window() {
    return new Window(
        ended,
        runningNanos / lengthNanos,
        (double) ended / lengthNanos,
        timedNanos / timed,
        Math.exp(timedLogs / timed));
  }

  private void startWindow() {
    windowStartNanos = nowNanos;
    lengthNanos = longestStepNanos = 0;
    runningNanos = timedNanos = timedLogs = ended = timed = 0;
  }

  private void watch(Window window) {
    // A step of latency leaves a gap in the answers, and a queue leaves none.
    if (foot == null
        || window.typicalNanos() <= foot.typicalNanos()
        || window.outruns(foot)
        || 2 * window.throughput() < foot.throughput()) {
      foot = window;
    } else if (window.typicalNanos() >= 2 * foot.typicalNanos() + LEAST_QUEUE_NANOS
        && !window.isMixture()
        && nowNanos - nextTrialNanos >= 0) {
      double calmSlots = Math.max(foot.throughput(), window.throughput()) * foot.latencyNanos();
      if (running - longHeld >= GROWTH * calmSlots + LEAST_QUEUE) {
        double cut = Math.max(LEAST_QUEUE, window.throughput() * window.latencyNanos()) / GROWTH;
        double slots = Math.max(calmSlots / HEALTHY_LOAD, cut);
        double calm = Math.max(usualThroughput, foot.throughput());
        trial = new QueueTrial(nowNanos, calm, window, running, longHeld, slots);
        foot = null;
      }
    }
    double age = usualThroughput == 0 ? 1 : Math.min(1, lengthNanos / MEMORY_NANOS);
    usualThroughput += age * (window.throughput() - usualThroughput);
    double weight = WINDOW_NANOS / MEMORY_NANOS;
    longHeld = Math.min(window.held(), longHeld + weight * (window.held() - longHeld));
  }

  private void conclude(QueueTrial present, Verdict verdict) {
    if (verdict == Verdict.PENDING) {
      return;
    }
    trial = null;
    trialEndNanos = nowNanos;
    startWindow();
    if (verdict == Verdict.OVERLOADED) {
      limited = new Limited(present);
      releaseAll();
    } else {
      // A queue takes long to drain, and a rest after it would leave the next overload unseen.
      nextTrialNanos = nowNanos + (verdict == Verdict.HEALTHY ? REST * present.lengthNanos() : 0);
      onTurn();
    }
  }

  private void open() {
    limited = null;
    startWindow();
    gate.set(ceiling, OPEN_QUEUE);
  }

  /** What is known of the backend while there is a limit. */
  private final class Limited {
    private double peakThroughput;
    private double unqueuedNanos;

    /** The trial's latency may be too low, so the first probe is never the last of its series. */
    private boolean isEstimate = true;

    private int windowsToProbe;
    private boolean probing = true;
    private long collapsedNanos;

    Limited(QueueTrial proof) {
      peakThroughput = proof.throughput();
      unqueuedNanos = proof.latencyNanos();
      unusedNanos = 0;
      limitTo(proof.slots() - (1 - PROBE) * peakThroughput * unqueuedNanos);
    }

    double windowNanos() {
      return Math.max(WINDOW_NANOS, Math.max(WINDOW_REQUESTS / peakThroughput, unqueuedNanos));
    }

    void adjust(Window window) {
      if (window.throughput() < COLLAPSE * peakThroughput) {
        // A mass of refusals keeps the CPU for a moment, so one bad window proves nothing.
        collapsedNanos += lengthNanos;
        if (collapsedNanos > Math.max(LONGEST_COLLAPSE_NANOS, (double) lengthNanos)
            && (ended == 0 || nowNanos - recoveredNanos >= 0)) {
          open();
        }
        return;
      }
      collapsedNanos = 0;
      if (timed < 0.9 * ended || lastWaitNanos - windowStartNanos < 0) {
        return; // This window does not show what the present limit does.
      }
      // Answers come in bunches, so a count can overstate what the slots allow.
      double throughput =
          Math.min(window.throughput(), window.concurrency() / window.latencyNanos());
      peakThroughput = Math.max(throughput, PEAK_DECAY * peakThroughput);
      if (probing) {
        boolean fell = isEstimate || window.latencyNanos() * FALL < unqueuedNanos;
        windowsToProbe = fell ? 0 : WINDOWS_BETWEEN_PROBES;
        unqueuedNanos = window.latencyNanos();
        isEstimate = false;
      }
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
          placesFor(peakThroughput));
    }
  }
}
