package io.lazyloop.internal.relief;

import io.lazyloop.internal.loop.Carrier;
import io.lazyloop.internal.loop.Loop;
import io.lazyloop.internal.loop.Machine;
import io.lazyloop.internal.sync.Parker;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The life of one carrier's thread. Whoever removes it from the pool's resting set owns it.
 *
 * <pre>
 * from     to       by       when
 * (new)    claimed  watchdog it starts a carrier
 * resting  claimed  watchdog a loop needs a spare
 * claimed  working  watchdog it has taken the loop, or the slice ended first and there is none
 * working  resting  carrier  it has no loop, and no slot or no long runner to take
 * resting  claimed  carrier  nobody has claimed it for a while
 * claimed  resting  carrier  it has a child process
 * claimed  retired  carrier  it has none
 * </pre>
 */
final class PooledCarrier implements Runnable {
  private static final long KEEP_ALIVE_NANOS = TimeUnit.SECONDS.toNanos(5);

  final Carrier carrier;
  final SliceProbe probe;
  private final ReliefService service;
  private final Machine machine;
  private final Parker parker;

  /** Set by the watchdog, and cleared by this carrier before it rests. */
  private volatile boolean working;

  /** The loop that it serves. Written by the watchdog, which clears it at relief. */
  volatile @Nullable Loop loop;

  /** The loop that it was given, if any. Written by the watchdog, before {@code working}. */
  private @Nullable Loop assigned;

  PooledCarrier(ReliefService service, Carrier carrier) {
    this.service = service;
    this.carrier = carrier;
    machine = service.machine;
    parker = machine.newParker();
    probe = new SliceProbe(machine, carrier, service.scheduler.settings().stallNanos());
  }

  /** Gives it a loop, whose token the caller holds, or with null lets it rest again. */
  void assign(@Nullable Loop held) {
    assigned = held;
    loop = held;
    working = true;
    parker.wake();
  }

  boolean isOffLoop() {
    return working && loop == null;
  }

  @Override
  public void run() {
    while (awaitAssignment()) {
      Loop held = assigned;
      if (held != null) {
        carrier.serve(held);
        runLongRunners();
      }
      working = false;
      service.pool.rest(this);
    }
  }

  private void runLongRunners() {
    try {
      carrier.runLongRunners();
    } catch (RuntimeException | Error failure) {
      carrier.slot.release();
      service.failed(failure);
    }
  }

  /** Returns false if the carrier has retired instead. */
  private boolean awaitAssignment() {
    long start = machine.nanoTime();
    while (!working) {
      long left = KEEP_ALIVE_NANOS - (machine.nanoTime() - start);
      if (left > 0) {
        parker.await(left);
      } else if (tryRetire()) {
        return false;
      } else {
        start = machine.nanoTime();
      }
    }
    return true;
  }

  /** It leaves the resting set first: the look for children takes locks, so it must get no loop. */
  private boolean tryRetire() {
    if (!service.pool.withdraw(this)) {
      return false;
    }
    boolean retires = mayRetire();
    if (retires) {
      service.pool.retire(this);
    } else {
      service.pool.rest(this);
    }
    return retires;
  }

  /** A child may have asked Linux to kill it when the thread that forked it ends. */
  private boolean mayRetire() {
    try {
      return !machine.hasChildProcess();
    } catch (OutOfMemoryError | LinkageError full) {
      return false;
    }
  }
}
