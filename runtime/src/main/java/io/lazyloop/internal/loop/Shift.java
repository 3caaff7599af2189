package io.lazyloop.internal.loop;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Whether a carrier is at work, and the hand-over of work to one that rests.
 *
 * <pre>
 * from     to       by        when
 * (new)    CLAIMED  watchdog  it starts a carrier
 * RESTING  CLAIMED  watchdog  it needs a spare
 * CLAIMED  WORKING  watchdog  it has decided what for
 * WORKING  RESTING  carrier   it has no loop, and no long runner to take
 * RESTING  RETIRED  carrier   nobody has claimed it for a while, and its thread ends
 * </pre>
 */
final class Shift {
  private static final long KEEP_ALIVE_NANOS = TimeUnit.SECONDS.toNanos(5);

  private static final int CLAIMED = 0;
  private static final int WORKING = 1;
  private static final int RESTING = 2;
  private static final int RETIRED = 3;

  private final AtomicInteger state = new AtomicInteger(CLAIMED);

  /** Written by the watchdog while CLAIMED. */
  private @Nullable Loop loop;

  boolean claim() {
    return state.get() == RESTING && state.compareAndSet(RESTING, CLAIMED);
  }

  void assign(@Nullable Loop assigned) {
    loop = assigned;
    state.set(WORKING);
  }

  /** Returns false if the carrier has retired instead. */
  boolean awaitAssignment() {
    long start = System.nanoTime();
    while (!isWorking()) {
      long left = KEEP_ALIVE_NANOS - (System.nanoTime() - start);
      if (left <= 0 && retire()) {
        return false;
      }
      Thread.interrupted(); // an interrupted carrier would never park again
      LockSupport.parkNanos(this, left > 0 ? left : KEEP_ALIVE_NANOS);
    }
    return true;
  }

  @Nullable Loop loop() {
    return loop;
  }

  void rest() {
    state.set(RESTING);
  }

  boolean retire() {
    return state.compareAndSet(RESTING, RETIRED);
  }

  boolean isWorking() {
    return state.get() == WORKING;
  }

  boolean isRetired() {
    return state.get() == RETIRED;
  }
}
