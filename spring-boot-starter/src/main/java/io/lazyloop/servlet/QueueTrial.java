package io.lazyloop.servlet;

/**
 * Tells a queue at a backend from a backend that has grown slower and bears it. Both show the same
 * numbers until the number of requests is changed. The trial holds requests back, and lets in a few
 * and twice as many in turn. A queue then doubles the latency, and a slower backend does not.
 *
 * <pre>
 * few       a round of requests is timed                 many
 * many      a round of requests is timed                 few
 * few, many the answers fall off: there was no queue     failed
 * </pre>
 *
 * <p>To fail wrongly would let all held requests into the queue, for seconds without a timely
 * answer. So no single round ends a trial, and only clear time counts against the backend. The
 * monitor of its {@link BackendLimit} guards it.
 */
final class QueueTrial {
  private enum Phase {
    FEW,
    MANY,
    FAILED
  }

  /** The share of its throughput that a full backend keeps. A slower one keeps under half. */
  private static final double HOLDS = 0.6;

  // Answers may be late by so many, which chance explains, and by a short stall.
  private static final int CHANCE = 20;
  private static final double STALL_NANOS = 20e6;

  /** One step of time uses no more of that allowance, as it may have been a pause. */
  private static final double STEP_SHARE = 0.25;

  private static final int ROUND_ANSWERS = 30;

  // What twice the slots multiply the latency by. Above the first there is a queue. Below the
  // second the trial itself is the bottleneck, so it doubles its slots.
  private static final double SLOWER = 1.5;
  private static final double LEVEL = 1.4;

  /** A latency that swings can show a queue by chance, so it must do so this often. */
  private static final int PROOFS = 3;

  // Arrivals as a multiple of the answers, both usual and present: one proof is enough, and none is
  // needed. To wait for one under a flood would fill the heap with held requests.
  private static final double SURGE = 1.5;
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
  private final Mark start;
  private Mark lastProof;
  private Mark lastLook;

  private Phase phase = Phase.FEW;
  private double fewSlots;
  private double throughput;
  private int answers;
  private double lateAnswers;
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

  void passClearTime(long stepNanos) {
    double allowance = CHANCE + throughput * STALL_NANOS;
    lateAnswers += Math.min(HOLDS * throughput * stepNanos, STEP_SHARE * allowance);
    if (lateAnswers > allowance) {
      phase = Phase.FAILED;
    }
  }

  void onEnd(long beganNanos, long nowNanos, int waiting) {
    answers++;
    lateAnswers = Math.max(0, lateAnswers - 1);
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
      // The tenth is for a container that accepts only as others end.
      boolean lasts = now.waiting > lastProof.waiting - (answers - lastProof.answers) / 10;
      proofs = Math.max(0, proofs + (queues && lasts ? 1 : -1));
      lastProof = now;
      boolean hadRoom = manyNanos < LEVEL * Math.min(fewNanos, latencyNanos);
      fewNanos = hadRoom ? manyNanos : latencyNanos;
      fewSlots *= hadRoom ? 2 : 1;
    }
    phase = phase == Phase.MANY ? Phase.FEW : Phase.MANY;
    roundStartNanos = now.nanos;
    latencyLogs = timed = skipped = 0;
  }

  /** Whether the backend is known to be full, and the held requests to be more than a burst. */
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
    // Once the backend has drained, the trial's slots may be what limits the answers.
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
