package io.lazyloop.servlet;

/**
 * Tells a queue at a backend from a backend that has grown slower and bears it. Both show the same
 * numbers until fewer requests are let in. Then a queue drains and the answers keep coming, while a
 * slower backend answers fewer.
 *
 * <p>Holding requests back costs nothing if they would have queued. If not, it delays them by about
 * their latency. The monitor of its {@link BackendLimit} guards it.
 */
final class QueueTrial {
  enum Verdict {
    PENDING,
    OVERLOADED,

    /** The backend had no queue, so the trial has delayed requests for nothing. */
    HEALTHY,

    /** The answers kept coming, and the surplus has ended by itself. */
    DRAINED
  }

  /**
   * The share of its throughput that an overloaded backend keeps. A slower one keeps under half.
   */
  private static final double HOLDS = 0.6;

  /** The latency must fall to this share of the time that the queue took. */
  private static final double QUICKER = 0.75;

  // Answers may be late by so many, which chance explains, and by a stall that they have made up.
  private static final int CHANCE = 20;
  private static final double LONGEST_STALL_NANOS = 200e6;

  /**
   * A backend whose latency swings can pass one round by chance, so it must pass this many, unless
   * far more arrive than it answered before its latency climbed.
   */
  private static final int ROUNDS = 8;

  // Arrivals as a multiple of the answers: one round is enough, and none is needed.
  private static final double SURGE = 1.5;
  private static final double FLOOD = 2.5;

  private final long startNanos;
  private final double calmThroughput;
  private final boolean isPlainQueue;
  private final double slots;
  private final double busySlots;
  private final double queuedNanos;
  private double throughput;

  private long lengthNanos;
  private int ended;

  /** The answers beyond those that were due. */
  private double lead = CHANCE;

  // The state when the backend had drained to the slots.
  private int waitingAtCut;
  private int endedAtCut;

  // The present round. The first begins when the backend has drained to the slots.
  private int round;
  private int waitingBefore;
  private int endedBefore;
  private long lengthBeforeNanos;

  // The requests that began during the trial, and have ended in this round.
  private int timed;
  private double timedNanos;

  /**
   * Begins a trial.
   *
   * @param calmThroughput the answers a nanosecond before the latency climbed
   * @param top the last window
   * @param running the requests at the backend
   * @param held those of them that will not end soon
   * @param busySlots how many others should keep the backend busy
   */
  QueueTrial(
      long nowNanos,
      double calmThroughput,
      Window top,
      int running,
      double held,
      double busySlots) {
    throughput = top.throughput();
    isPlainQueue = top.isPlainQueue();
    this.calmThroughput = calmThroughput;
    startNanos = nowNanos;
    slots = held + busySlots;
    this.busySlots = busySlots;
    queuedNanos = (running - held) / throughput;
  }

  boolean hasRoom(int running) {
    return running < slots;
  }

  void onEnd(long beganNanos, long atNanos, int running, int waiting) {
    ended++;
    lead++;
    if (beganNanos - startNanos > 0) {
      timed++;
      timedNanos += (double) (atNanos - beganNanos);
    }
    if (round == 0 && hasRoom(running)) {
      waitingAtCut = waiting;
      endedAtCut = ended;
      nextRound(waiting);
    }
  }

  private void nextRound(int waiting) {
    round++;
    waitingBefore = waiting;
    endedBefore = ended;
    lengthBeforeNanos = lengthNanos;
    timedNanos = timed = 0;
  }

  /**
   * Lets time pass, and judges by the answers so far and the requests that are held back.
   *
   * @param isRecovering whether the process has just been paused, so that the CPU delays answers
   */
  Verdict after(long stepNanos, boolean isRecovering, int waiting) {
    lengthNanos += stepNanos;
    if (round == 0 && lengthNanos > 0) {
      throughput = Math.max(throughput, (ended - CHANCE) / (double) lengthNanos);
    }
    lead -= isRecovering ? 0 : HOLDS * throughput * stepNanos;
    lead = Math.min(lead, CHANCE + throughput * LONGEST_STALL_NANOS);
    if (lead < 0) {
      return Verdict.HEALTHY;
    } else if (isFlood(waiting)) {
      return Verdict.OVERLOADED;
    } else if (round == 0 || timed < Math.max(BackendLimit.WINDOW_REQUESTS, 2 * busySlots)) {
      return Verdict.PENDING;
    }
    int answers = ended - endedBefore;
    double roundNanos = (double) (lengthNanos - lengthBeforeNanos);
    double share = answers / (throughput * roundNanos);
    // A backend that answers far more than before has got over a hiccup.
    boolean queued = share > HOLDS && share < 1 / HOLDS && latencyNanos() < QUICKER * queuedNanos;
    double arrivals = answers + waiting - waitingBefore;
    if (!queued) {
      return Verdict.HEALTHY;
    } else if (arrivals > SURGE * Math.max(answers, calmThroughput * roundNanos)) {
      return Verdict.OVERLOADED;
    } else if (round == ROUNDS) {
      // A burst is over by now. The tenth is for a container that accepts only as others end.
      boolean lasts = waiting >= waitingAtCut - (ended - endedAtCut) / 10;
      return lasts ? Verdict.OVERLOADED : Verdict.DRAINED;
    }
    nextRound(waiting);
    return Verdict.PENDING;
  }

  /**
   * Whether arrivals have multiplied while the answers have not, and fill more than the lane would
   * hold. To wait for the drain would fill the heap, and the collections would cost seconds.
   */
  private boolean isFlood(int waiting) {
    return round == 0
        && isPlainQueue
        && waiting > BackendLimit.placesFor(throughput)
        && waiting > FLOOD * Math.max(ended, calmThroughput * lengthNanos);
  }

  double slots() {
    return slots;
  }

  double throughput() {
    return throughput;
  }

  /** The latency with the slots, which is an estimate before the first round. */
  double latencyNanos() {
    return round == 0 ? busySlots / throughput : timedNanos / timed;
  }

  long lengthNanos() {
    return lengthNanos;
  }
}
