package io.lazyloop.internal.relief;

import io.lazyloop.internal.loop.LoopIo;
import io.lazyloop.internal.loop.Machine;
import io.lazyloop.internal.loop.Relief;
import io.lazyloop.internal.loop.Scheduler;
import io.lazyloop.internal.loop.Settings;
import java.util.List;

/** A scheduler with its threads: the carriers and the watchdog. */
public final class ReliefService implements Relief {
  /** The JVM prints a warning for each thread that it cannot start, so a retry waits this long. */
  public static final long RETRY_NANOS = 1_000_000_000;

  public final Scheduler scheduler;
  public final Incidents incidents = new Incidents();
  final Machine machine;
  final CarrierPool pool;
  final Watchdog watchdog;

  /** Makes one loop for each poller. Nothing runs until {@link #start}. */
  public ReliefService(Settings settings, Machine machine, List<? extends LoopIo> pollers) {
    this.machine = machine;
    scheduler = new Scheduler(settings, machine, this, pollers);
    pool = new CarrierPool(this);
    watchdog = new Watchdog(this);
  }

  /** Starts a carrier for each loop, and the watchdog. */
  public void start() {
    for (int index = 0; index < scheduler.loopCount(); index++) {
      PooledCarrier carrier = pool.claimOrStart();
      if (carrier == null) {
        throw new UnsupportedOperationException("no thread can be started for loop " + index);
      }
      watchdog.assign(carrier, scheduler.loop(index));
    }
    machine.startWatchdog(watchdog);
  }

  /** Includes those that have retired. */
  public List<PooledCarrier> carriers() {
    return List.of(pool.carriers());
  }

  @Override
  public void longSliceEnded(long nanos) {
    if (nanos >= Incidents.REPORTED_NANOS) {
      incidents.alertLater();
      loopWoke();
    }
  }

  @Override
  public void alert() {
    watchdog.parker.wake();
  }

  @Override
  public void loopWoke() {
    watchdog.sleep.wake();
  }

  @Override
  public void failed(Throwable failure) {
    if (incidents.failed(failure)) {
      alert();
    }
  }
}
