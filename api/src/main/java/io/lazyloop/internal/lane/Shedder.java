package io.lazyloop.internal.lane;

import io.lazyloop.Priority;

/**
 * Tells a standing queue from a burst by how long work has waited, and decides what to refuse. It
 * reads no clock, and its lane's lock guards it.
 *
 * <pre>
 * calm      a wait is over the target                      queued
 * queued    a wait is within the target                    calm
 * queued    wait x time queued reaches the patience squared  refusing
 * any       the lane is told of an overload                 refusing
 * refusing  less than one piece in ten is refused           calm or queued
 * </pre>
 *
 * <p>The product trips soon when a queue grows fast, and late when it barely stands. A queue that
 * drains, as after a pause, stays under it.
 */
public final class Shedder {
  /** A pause of 200 ms at 70% of capacity comes to about half of this. */
  private static final double PATIENCE_NANOS = 500e6;

  // Chance alone queues a few pieces of work, so both bounds grow with the size of a piece. These
  // keep refusals at 70% of capacity under one in a thousand, in a simulation of pieces to 50 ms.
  private static final int PIECES_OF_PATIENCE = 20;
  private static final int PIECES_ALLOWED = 8;

  /** Each refusal prolongs refusing by so many pieces. */
  private static final int PIECES_PER_REFUSAL = 10;

  private static final double PIECE_MEMORY_NANOS = 1e9;

  private final long targetNanos;
  private final Runnable onRefusal;
  private long observedNanos;
  private long calmNanos;
  private long refusingUntilNanos;

  /**
   * How long the queue takes to move one step. The mean is weighted by time, as in the
   * Pollaczek-Khinchine formula, so rare long pieces count for as much as they delay others.
   */
  private double pieceNanos;

  public Shedder(long targetNanos, long nowNanos, Runnable onRefusal) {
    this.onRefusal = onRefusal;
    this.targetNanos = targetNanos;
    observedNanos = calmNanos = refusingUntilNanos = nowNanos;
  }

  /** Takes note of the longest wait that is known now. */
  public void observe(long nowNanos, long waitedNanos) {
    long elapsed = nowNanos - observedNanos;
    boolean wasRefusing = isRefusing(observedNanos);
    observedNanos = nowNanos;
    double weight = Math.min(1, elapsed / PIECE_MEMORY_NANOS);
    // While it refuses, a long step is mostly a garbage collection. To allow a longer queue for it
    // would keep more requests alive, and so make the next collection longer still.
    double longest = wasRefusing ? allowedNanos() / PIECES_ALLOWED : Double.MAX_VALUE;
    pieceNanos +=
        weight * (Math.min(longest, (double) Math.min(elapsed, waitedNanos)) - pieceNanos);
    if (waitedNanos <= targetNanos || waitedNanos < elapsed) {
      calmNanos = nowNanos; // In the second case, all that waited at the last look has left.
    } else if ((double) waitedNanos * (nowNanos - calmNanos) >= patience() * patience()) {
      refusingUntilNanos = nowNanos + (long) patience();
    }
  }

  /** Refuses from now on what has waited beyond the target, whatever pauses came before. */
  public void beginRefusing(long nowNanos) {
    pieceNanos = Math.min(pieceNanos, (double) targetNanos / PIECES_ALLOWED);
    refusingUntilNanos = nowNanos + (long) patience();
  }

  /** Whether to refuse work that has waited so long. The caller must then do so. */
  public boolean refuses(long nowNanos, long waitedNanos, Priority band) {
    double share =
        switch (band) {
          case HIGH -> 1;
          case MEDIUM -> 0.5;
          case LOW -> 0.25;
        };
    if (!isRefusing(nowNanos) || waitedNanos <= share * allowedNanos()) {
      return false;
    }
    double left = refusingUntilNanos - nowNanos + PIECES_PER_REFUSAL * pieceNanos;
    refusingUntilNanos = nowNanos + (long) Math.min(left, patience());
    onRefusal.run();
    return true;
  }

  private boolean isRefusing(long nowNanos) {
    return nowNanos - refusingUntilNanos < 0;
  }

  private double allowedNanos() {
    return Math.max((double) targetNanos, PIECES_ALLOWED * pieceNanos);
  }

  private double patience() {
    return PATIENCE_NANOS + PIECES_OF_PATIENCE * pieceNanos;
  }
}
