package io.lazyloop.servlet;

/**
 * Follows the limit that an overloaded backend needs. By Little's law, that is its throughput times
 * its latency without a queue. As in BBR, the first is a recent maximum, and the second is probed
 * now and then under a lower limit. The monitor of its {@link BackendLimit} guards it.
 */
final class LimitSearch {
  private static final long WINDOW_NANOS = 40_000_000;
  private static final int WINDOW_ANSWERS = 40;

  /** A queue of this length, or of half the latency, stays at the backend to keep it busy. */
  private static final long SLACK_NANOS = 10_000_000;

  private static final int LEAST_LIMIT = 4;
  private static final double PEAK_DECAY = 0.95;

  /** A probe has this share of the slots that the backend is thought to need. */
  private static final double PROBE = 0.7;

  // While each probe divides the latency by the fall, a deep one follows it at once.
  private static final double DEEP_PROBE = 0.5;
  private static final double FALL = 1.15;

  /** One probe raises the latency by at most this factor, as it may have met a pause. */
  private static final double RISE = 2;

  private static final int WINDOWS_BETWEEN_PROBES = 10;
  private static final int WINDOWS_AFTER_RISE = 2;
  private static final double COLLAPSE = 1 / 3.0;
  private static final double LONGEST_COLLAPSE_NANOS = 400e6;

  private final Shortfall shortfall = new Shortfall();
  private double slots;
  private double peakThroughput;
  private double unqueuedNanos;

  /** The trial only estimates the latency, so a second probe always follows the first. */
  private boolean isEstimate = true;

  private boolean probing = true;
  private int windowsToProbe;

  LimitSearch(double slots, double throughput, double latencyNanos) {
    this.slots = slots;
    peakThroughput = throughput;
    unqueuedNanos = latencyNanos;
  }

  int limit() {
    return Math.max(LEAST_LIMIT, (int) Math.ceil(slots));
  }

  double windowNanos() {
    return Math.max(WINDOW_NANOS, Math.max(WINDOW_ANSWERS / peakThroughput, unqueuedNanos));
  }

  /**
   * Lets time pass while the slots are in use, and returns whether the answers have fallen so far
   * that the backend must have changed.
   */
  boolean collapsesAfter(long backendNanos) {
    double least = COLLAPSE * peakThroughput * (probing ? DEEP_PROBE : 1);
    return shortfall.exceeds(limit() + least * LONGEST_COLLAPSE_NANOS, least * backendNanos);
  }

  void onAnswer() {
    shortfall.onAnswer();
  }

  /**
   * Takes in a window, and returns whether it has set the limit anew.
   *
   * @param showsLimit whether the present limit was full, and its own requests gave the answers
   * @param heldSlots the running requests that began before the present limit, such as streams
   */
  boolean adjust(Window window, boolean showsLimit, int heldSlots) {
    if (!showsLimit || window.answers() == 0) {
      return false;
    }
    double latencyNanos = window.latencyNanos();
    // Answers come in bunches, so a count can overstate what the slots allow.
    double throughput = Math.min(window.throughput(), window.concurrency() / latencyNanos);
    peakThroughput = Math.max(throughput, PEAK_DECAY * peakThroughput);
    double depth = probing ? DEEP_PROBE : PROBE;
    if (probing) {
      boolean fell = isEstimate || latencyNanos * FALL < unqueuedNanos;
      // With a busy CPU, the latency is mostly the wait for it.
      double highest = (2 * window.clearNanos() > window.lengthNanos() ? RISE : 1) * unqueuedNanos;
      boolean rose = latencyNanos > highest;
      windowsToProbe = fell ? 0 : rose ? WINDOWS_AFTER_RISE : WINDOWS_BETWEEN_PROBES;
      unqueuedNanos = Math.min(latencyNanos, highest);
      isEstimate = false;
    }
    probing = windowsToProbe-- == 0;
    double slackNanos = Math.max(SLACK_NANOS, unqueuedNanos / 2);
    double needed = Math.min(slots - heldSlots, peakThroughput * unqueuedNanos);
    slots = heldSlots + (probing ? depth * needed : peakThroughput * (unqueuedNanos + slackNanos));
    return true;
  }
}
