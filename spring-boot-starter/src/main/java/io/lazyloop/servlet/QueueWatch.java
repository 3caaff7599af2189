package io.lazyloop.servlet;

import org.jspecify.annotations.Nullable;

/**
 * Watches a backend that has no limit for the signs of a queue: requests end in turn, and their
 * latency and number climb while the throughput does not. It must see them early, since whatever
 * has joined the backend's queue can no longer be refused. The monitor of its {@link BackendLimit}
 * guards it.
 */
final class QueueWatch {
  private static final int WINDOW_ANSWERS = 20;
  private static final long WINDOW_NANOS = 20_000_000;

  /** A pool may serve some requests out of turn, as HikariCP does. */
  private static final double IN_TURN = 0.6;

  /**
   * A queue divides the foot's power by more than this, and a rising load of slow requests by less.
   */
  private static final double POWER_LOSS = 2.5;

  /** When the latency jumps, one window has under this fraction of the last one's throughput. */
  private static final double GAP = 0.25;

  /** Concurrency must grow by this factor, so that a cut by as much still keeps a pool busy. */
  private static final int GROWTH = 3;

  /** A pool is taken to have been this full before its latency climbed. */
  private static final double HEALTHY_LOAD = 0.7;

  /** A shorter queue can form by chance at a healthy pool whose requests differ widely. */
  private static final int LEAST_QUEUE = 40;

  private static final long LEAST_QUEUE_NANOS = 25_000_000;
  private static final double RECENT_DECAY = 0.7;
  private static final double MEMORY_NANOS = 2e9;

  /** Where a climb begins. Its throughput is over {@link Window#clearNanos}, to omit stalls. */
  private record Foot(double throughput, double latencyNanos) {
    /** Kleinrock's power, which is highest where a backend is full and has no queue. */
    double power() {
      return throughput / latencyNanos;
    }
  }

  private @Nullable Foot foot;
  private double lastThroughput;

  // The last few windows since the foot. One alone is too short to give the throughput.
  private double recentAnswers;
  private double recentNanos;

  /** The mean of the last seconds, which a backend that has just slowed has hardly moved. */
  private double usualThroughput;

  /** The slots that have been held for seconds. A queue that has just formed is not among them. */
  private double longHeld;

  /** Windows lengthen with the latency, so that noise does not end a long, slow climb. */
  static boolean isComplete(Window window) {
    return window.answers() >= WINDOW_ANSWERS
        && (double) window.lengthNanos() >= Math.max(WINDOW_NANOS, window.latencyNanos() / 2);
  }

  /** How many of the running requests a new one may have to queue behind. */
  double ahead(int running) {
    longHeld = Math.min(longHeld, running);
    return running - longHeld;
  }

  /** Returns a trial if the window completes the signs of a queue. */
  @Nullable QueueTrial see(Window window, int running, long nowNanos) {
    recentAnswers = RECENT_DECAY * recentAnswers + window.answers();
    recentNanos = RECENT_DECAY * recentNanos + (double) window.lengthNanos();
    QueueTrial trial = null;
    if (foot == null || endsClimb(foot, window)) {
      long leastNanos = Math.min(WINDOW_NANOS, window.lengthNanos() / 2);
      double clearNanos = (double) Math.max(window.clearNanos(), leastNanos);
      foot = new Foot(window.answers() / clearNanos, window.latencyNanos());
      recentAnswers = recentNanos = 0;
    } else if (window.latencyNanos() >= 2 * foot.latencyNanos() + LEAST_QUEUE_NANOS
        && POWER_LOSS * window.throughput() / window.latencyNanos() <= foot.power()) {
      double throughput = recentAnswers / recentNanos;
      double calmSlots = throughput * foot.latencyNanos();
      double ahead = ahead(running);
      if (ahead >= GROWTH * calmSlots + LEAST_QUEUE) {
        double busy = Math.clamp(throughput * window.latencyNanos(), LEAST_QUEUE, ahead);
        double slots = Math.max(calmSlots / HEALTHY_LOAD, busy / GROWTH);
        trial = new QueueTrial(nowNanos, usualThroughput, throughput, longHeld, slots);
        foot = null;
      }
    }
    remember(window);
    return trial;
  }

  private boolean endsClimb(Foot from, Window window) {
    return window.throughput() / window.latencyNanos() >= from.power()
        || window.throughput() > 2 * from.throughput()
        || window.inTurnShare() < IN_TURN
        || window.answers() < GAP * lastThroughput * window.clearNanos();
  }

  private void remember(Window window) {
    lastThroughput = window.throughput();
    double age = usualThroughput == 0 ? 1 : Math.min(1, window.lengthNanos() / MEMORY_NANOS);
    usualThroughput += age * (lastThroughput - usualThroughput);
    // By Little's law, these are the slots that the window's answers do not explain.
    double held = Math.max(0, window.concurrency() - lastThroughput * window.latencyNanos());
    longHeld = Math.min(held, longHeld + WINDOW_NANOS / MEMORY_NANOS * (held - longHeld));
  }
}
