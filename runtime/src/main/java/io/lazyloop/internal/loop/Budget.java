package io.lazyloop.internal.loop;

import static java.util.Objects.requireNonNull;

/**
 * Ends the slice of a thread whose socket is always ready, once others need its carrier (promise
 * 5). It belongs to one carrier, and to the green thread that it has mounted.
 */
public final class Budget {
  private static final int OPERATIONS_PER_CLOCK_READ = 16;

  private final Carrier carrier;
  private final Relief relief;
  private int operations;
  private boolean cutShort;
  private boolean lastLongWasCutShort;

  Budget(Carrier carrier, Relief relief) {
    this.carrier = carrier;
    this.relief = relief;
  }

  /** Counts a receive, an accept or a select that may never wait, and yields if it must. */
  public static void beforeReceive() {
    spend(false);
  }

  /** The same for a send. */
  public static void beforeSend() {
    spend(true);
  }

  @SuppressWarnings("ThreadPriorityCheck") // This is the scheduler.
  private static void spend(boolean sends) {
    Carrier carrier = Carrier.ofGreenThread();
    if (carrier != null && carrier.budget.isSpent(sends)) {
      try {
        Thread.yield();
        requireNonNull(Carrier.current()).resumedInCall = true;
      } catch (OutOfMemoryError ignored) {
        // The operation itself may need no memory.
      }
    }
  }

  /**
   * Counts an operation, and returns whether the mounted thread must now yield. A long slice is
   * asked at each receive, but not at each send, so that an answer of a few sends goes out without
   * waiting for another slot.
   */
  public boolean isSpent(boolean sends) {
    if (++operations % OPERATIONS_PER_CLOCK_READ != 0 && (sends || !carrier.slot.isInUse())) {
      return false;
    }
    cutShort = relief.shouldYield(carrier, carrier.sliceNanos());
    return cutShort;
  }

  void sliceBegins() {
    operations = 0;
    cutShort = false;
  }

  boolean cutsSliceShort() {
    return cutShort;
  }

  void longSliceEnded() {
    lastLongWasCutShort = cutShort;
  }

  /** Whether the carrier's last long slice ended only because it was over its budget. */
  public boolean gaveWay() {
    return lastLongWasCutShort;
  }
}
