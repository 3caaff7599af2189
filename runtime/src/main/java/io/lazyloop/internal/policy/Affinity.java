package io.lazyloop.internal.policy;

/**
 * When a descriptor follows its thread to another loop: once the thread keeps waiting on that same
 * loop. A thread that is passed between loops has not moved anywhere.
 */
public class Affinity {
  // Written by the reader and the writer alike, without ordering: they only time a move.
  private short candidate;
  private byte waitsAway;

  public final void waitedAtHome() {
    waitsAway = 0;
  }

  /** Counts a wait on another loop, and returns whether the descriptor should now move there. */
  public final boolean shouldMove(int loop) {
    int waits = loop == candidate ? waitsAway + 1 : 1;
    boolean moves = waits >= Tuning.WAITS_BEFORE_MOVE;
    candidate = (short) loop;
    waitsAway = (byte) (moves ? 0 : waits);
    return moves;
  }
}
