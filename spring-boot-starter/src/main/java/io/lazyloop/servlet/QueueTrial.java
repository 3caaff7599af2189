package io.lazyloop.servlet;

/**
 * Tells a queue at a backend from a backend that has grown slower and bears it. Both show the same
 * numbers until the number of requests is changed. So the trial holds requests back, and its rounds
 * alternate between few slots and twice as many. With a queue, the latency doubles with the slots.
 *
 * <pre>
 * few        a round of requests is timed               many
 * many       a round of requests is timed               few
 * few, many  the answers fall off: there was no queue   failed
 * </pre>
 *
 * <p>A trial that fails wrongly lets all held requests into the queue, and no answer is in time for
 * seconds. So only a lasting {@link Shortfall} fails it, and never one slow round. The monitor of
 * its {@link BackendLimit} guards it.
 */
final class QueueTrial {
  private enum Phase {
    FEW,
    MANY,
    FAILED
  }

  /** A backend with a queue keeps this share of its throughput, and one without keeps a third. */
  private static final double HOLDS = 0.6;

  // The answers may fall behind by so many, which chance explains, and by a stall of this length.
  private static final int CHANCE = 20;
  private static final double STALL_NANOS = 20e6;

  private static final int ROUND_ANSWERS = 30;

  /** Twice the slots must multiply the latency by this much to prove a queue. */
  private static final double SLOWER = 1.5;

  /** A latency that swings can give a proof by chance, so it takes this many. */
  private static final int PROOFS = 3;

  /** One proof is enough if the arrivals are this multiple of the answers, usual and present. */
  private static final double SURGE = 1.5;

  /** At this multiple no proof is awaited, because the held requests would fill the heap. */
  private static final double FLOOD = 2.5;

  // A flood lasts this long, and leaves this much work waiting. Anything less may be a burst.
  private static final double FLOOD_NANOS = 100e6;
  private static final double FLOOD_QUEUE_NANOS = 600e6;

  /** As in a lane, a queue stands once its length times its age reaches the square of this. */
  private static final double PATIENCE_NANOS = 500e6;

  // Arrivals are judged over at least so many answers, and so much time.
  private static final int LOOK_ANSWERS = 40;
  private static final long LOOK_NANOS = 40_000_000;

  private record Mark(long nanos, int answers, int waiting) {}

  private final double usualThroughput;
  private final double heldSlots;
  private final Shortfall shortfall = new Shortfall();
  private final Mark start;
  private Mark lastProof;
  private Mark lastLook;

  private Phase phase = Phase.FEW;
  private double fewSlots;
  private double throughput;
  private int answers;
  private int proofs;

  // The present round.
  private long roundStartNanos;
  private int skipped;
  private int timed;
  private double latencyLogs;

  // The latencies of the last rounds of each kind. Geometric means hardly feel a stall.
  private double fewNanos;
  private double manyNanos;

  /**
   * Begins a trial.
   *
   * @param usualThroughput the answers a nanosecond before the latency climbed
   * @param throughput the same while it climbed
   * @param heldSlots the running requests that will not end soon
   * @param fewSlots how many others should keep the backend busy
   */
  QueueTrial(
      long nowNanos, double usualThroughput, double throughput, double heldSlots, double fewSlots) {
    this.usualThroughput = usualThroughput;
    this.throughput = throughput;
    this.heldSlots = heldSlots;
    this.fewSlots = fewSlots;
    roundStartNanos = nowNanos;
    start = lastProof = lastLook = new Mark(nowNanos, 0, 0);
  }

  double slots() {
    return heldSlots + (phase == Phase.MANY ? 2 : 1) * fewSlots;
  }

  boolean hasFailed() {
    return phase == Phase.FAILED;
  }

  void pass(long backendNanos) {
    if (shortfall.exceeds(CHANCE + throughput * STALL_NANOS, HOLDS * throughput * backendNanos)) {
      phase = Phase.FAILED;
    }
  }

  void onEnd(long beganNanos, long nowNanos, int waiting) {
    answers++;
    shortfall.onAnswer();
    // The first requests after a doubling have not yet the whole queue ahead of them.
    if (hasFailed()
        || beganNanos - roundStartNanos <= 0
        || (phase == Phase.MANY && ++skipped <= fewSlots)) {
      return;
    }
    latencyLogs += Math.log1p((double) (nowNanos - beganNanos));
    if (++timed >= Math.max(ROUND_ANSWERS, fewSlots)) {
      endRound(Math.exp(latencyLogs / timed), new Mark(nowNanos, answers, waiting));
    }
  }

  private void endRound(double latencyNanos, Mark now) {
    if (phase == Phase.MANY) {
      manyNanos = latencyNanos;
    } else if (manyNanos == 0) {
      fewNanos = latencyNanos;
    } else {
      // The rounds on both sides count, so a latency that only climbs or falls proves nothing.
      boolean queues = manyNanos > SLOWER * Math.max(fewNanos, latencyNanos);
      // A container at its connection limit keeps the held requests level, give or take a little.
      boolean lasts = now.waiting > lastProof.waiting - (answers - lastProof.answers) / 10;
      proofs = Math.max(0, proofs + (queues && lasts ? 1 : -1));
      lastProof = now;
      // If more slots cost no latency, the trial itself is the bottleneck.
      boolean hadRoom = manyNanos < SLOWER * Math.min(fewNanos, latencyNanos);
      fewNanos = hadRoom ? manyNanos : latencyNanos;
      fewSlots *= hadRoom ? 2 : 1;
    }
    phase = phase == Phase.MANY ? Phase.FEW : Phase.MANY;
    roundStartNanos = now.nanos;
    latencyLogs = timed = skipped = 0;
  }

  /**
   * Whether the held requests are more than a burst, and a proved queue or a flood explains them.
   */
  boolean provesOverload(long nowNanos, int waiting) {
    if (hasFailed()
        || answers - lastLook.answers < LOOK_ANSWERS
        || nowNanos - lastLook.nanos < LOOK_NANOS) {
      return false;
    }
    var now = new Mark(nowNanos, answers, waiting);
    double surge = Math.min(surge(start, now), surge(lastLook, now));
    lastLook = now;
    double ageNanos = (double) (nowNanos - start.nanos);
    throughput = Math.max(throughput, (answers - CHANCE) / ageNanos);
    double queueNanos = waiting / Math.max(throughput, usualThroughput);
    // After the backend has drained, too few slots can mimic a flood. The rounds get time to add
    // some.
    double leastNanos = timed == 0 && fewNanos == 0 ? FLOOD_NANOS : PATIENCE_NANOS;
    boolean isFlood = surge > FLOOD && ageNanos > leastNanos && queueNanos > FLOOD_QUEUE_NANOS;
    boolean stands = queueNanos * ageNanos > PATIENCE_NANOS * PATIENCE_NANOS;
    return isFlood || (stands && proofs >= (surge > SURGE ? 1 : PROOFS));
  }

  private double surge(Mark from, Mark to) {
    int answered = to.answers - from.answers;
    double usual = usualThroughput * (double) (to.nanos - from.nanos);
    return (answered + to.waiting - from.waiting) / Math.max(answered, usual);
  }

  /** Goes on from what the trial has found. */
  LimitSearch toSearch() {
    return new LimitSearch(heldSlots + fewSlots, throughput, fewSlots / throughput);
  }
}
