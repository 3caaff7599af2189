package io.lazyloop.internal.relief;

import io.lazyloop.internal.loop.Carrier;
import io.lazyloop.internal.loop.GreenThread;
import io.lazyloop.internal.loop.Loop;
import io.lazyloop.internal.loop.Machine;
import io.lazyloop.internal.sync.Parker;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * The life of one carrier's thread.
 *
 * <pre>
 * from     to       by        when
 * (new)    CLAIMED  watchdog  it starts a carrier
 * RESTING  CLAIMED  watchdog  a loop needs a spare, and this one's priority was not lowered
 * CLAIMED  WORKING  watchdog  it has taken the loop, or the slice ended first and there is none
 * WORKING  RESTING  carrier   it has no loop, and no thread that waits for a core may run
 * RESTING  CLAIMED  carrier   nobody has claimed it for a while, or nobody ever will
 * CLAIMED  RESTING  carrier   it has a child process
 * CLAIMED  RETIRED  carrier   it has none
 * </pre>
 */
public final class PooledCarrier implements Runnable {
  private static final long KEEP_ALIVE_NANOS = TimeUnit.SECONDS.toNanos(5);

  private static final int CLAIMED = 0;
  private static final int WORKING = 1;
  private static final int RESTING = 2;
  private static final int RETIRED = 3;

  public final Carrier carrier;
  final SliceProbe probe;
  private final Machine machine;
  private final Parker parker;
  private final AtomicInteger state = new AtomicInteger(CLAIMED);

  /** The loop that it serves. Written by the watchdog, which clears it at relief. */
  volatile @Nullable Loop loop;

  /** The loop that it was given, if any. Written by the watchdog, before the state. */
  private @Nullable Loop assigned;

  PooledCarrier(ReliefService service, Carrier carrier) {
    this.carrier = carrier;
    machine = service.machine;
    parker = machine.newParker();
    probe = new SliceProbe(machine, carrier, service.scheduler.settings().stallNanos());
  }

  /** Watchdog, which alone lowers priorities. */
  boolean tryClaim() {
    return state.get() == RESTING && !carrier.priority.isLowered() && withdraw();
  }

  boolean withdraw() {
    return state.compareAndSet(RESTING, CLAIMED);
  }

  void rest() {
    state.set(RESTING);
  }

  /** Gives it a loop, whose token the caller holds, or with null lets it rest again. */
  void assign(@Nullable Loop held) {
    assigned = held;
    loop = held;
    state.set(WORKING);
    parker.wake();
  }

  public boolean isOffLoop() {
    return state.get() == WORKING && loop == null;
  }

  public boolean hasRetired() {
    return state.get() == RETIRED;
  }

  /** A converted thread would have had a thread of its own, and a lowered carrier is no spare. */
  boolean countsAgainstLimit() {
    GreenThread thread = carrier.mounted();
    return thread != null
        ? !thread.expectsTimeSlicing()
        : !hasRetired() && !carrier.priority.isLowered();
  }

  @Override
  public void run() {
    while (awaitAssignment()) {
      Loop held = assigned;
      if (held != null) {
        carrier.serve(held);
      }
      rest();
    }
  }

  /** Returns false if the carrier has retired instead. */
  private boolean awaitAssignment() {
    long deadline = machine.nanoTime() + (carrier.priority.isLowered() ? 0 : KEEP_ALIVE_NANOS);
    while (state.get() != WORKING) {
      long left = deadline - machine.nanoTime();
      if (left > 0) {
        parker.await(left);
      } else if (tryRetire()) {
        return false;
      } else {
        deadline = machine.nanoTime() + KEEP_ALIVE_NANOS;
      }
    }
    return true;
  }

  /**
   * A child may have asked Linux to kill it when the thread that forked it ends. The look for
   * children takes locks, so the carrier first makes sure that it gets no loop.
   */
  private boolean tryRetire() {
    if (!withdraw()) {
      return false;
    }
    boolean retires;
    try {
      retires = !machine.hasChildProcess();
    } catch (OutOfMemoryError | LinkageError full) {
      retires = false;
    }
    state.set(retires ? RETIRED : RESTING);
    return retires;
  }
}
