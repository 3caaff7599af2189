package io.lazyloop.internal.relief;

import static java.util.Objects.requireNonNull;

import io.lazyloop.internal.loop.Carrier;
import io.lazyloop.internal.loop.GreenThread;
import io.lazyloop.internal.loop.Loop;
import io.lazyloop.internal.loop.Machine;
import io.lazyloop.internal.loop.Scheduler;
import io.lazyloop.internal.policy.Tuning;
import io.lazyloop.internal.sync.Parker;
import io.lazyloop.internal.sync.Sleep;
import org.jspecify.annotations.Nullable;

/**
 * When a loop is relieved. A spare takes it over:
 *
 * <ol>
 *   <li>at once, if its slice says that it will block;
 *   <li>after the stall time, if the slice blocks;
 *   <li>after the same time if it computes, once there is work for the loop, and in any case in the
 *       end. The kernel often leaves a needless spare on the slice's own CPU.
 * </ol>
 *
 * <p>A slice that only waits for a CPU keeps its loop, because a spare would have to wait too.
 *
 * <p>A slice that computes beyond the cores, which stock would not have begun yet, is an
 * <em>extra</em>. Extras get a lower priority, and together weigh at most one thread a core, so the
 * loops keep a share. No lower: it cannot be raised again, and yields to every other thread too.
 * Each extra holds memory, so their number is bounded; then the loops stall as on stock.
 *
 * <p>The watchdog takes no lock that a green thread could hold, and sleeps while the loops do.
 */
final class Watchdog implements Runnable {
  /** Each step of the nice value divides a thread's weight in Linux by 1.25. */
  private static final double LOG_NICE_STEP = Math.log(1.25);

  /** What the watchdog knows of one loop. */
  private static final class Watch {
    @Nullable PooledCarrier carrier;
    long slices = -1;
    long reportedTicket;

    // The slice that stalls it, on this look.
    @Nullable Stall stall;
    long ticket;
  }

  final Parker parker;
  final Sleep sleep = new Sleep();
  private final ReliefService service;
  private final Scheduler scheduler;
  private final Machine machine;
  private final Watch[] watches;
  private final long stallNanos;

  // The current look.
  private boolean sawWork;
  private long now;
  private long pauseNanos;

  Watchdog(ReliefService service) {
    this.service = service;
    scheduler = service.scheduler;
    machine = service.machine;
    parker = machine.newParker();
    stallNanos = scheduler.settings().stallNanos();
    watches = new Watch[scheduler.loopCount()];
    for (int index = 0; index < watches.length; index++) {
      watches[index] = new Watch();
    }
  }

  /** The caller holds the loop's token, and has claimed the carrier. */
  void assign(PooledCarrier carrier, Loop loop) {
    watches[loop.index()].carrier = carrier;
    carrier.assign(loop);
  }

  @Override
  public void run() {
    // Code needs memory the first time it runs, and relief is often first needed when there is
    // none.
    var _ = Stall.values();
    var _ = Machine.Activity.values();
    machine.pause(1);
    while (true) {
      try {
        look();
        if (sawWork || !sleepWithLoops()) {
          parker.await(pauseNanos);
        }
      } catch (RuntimeException | Error failure) {
        service.incidents.failed(failure);
        machine.pause(Tuning.STALLS_PER_LOOK * stallNanos);
      }
    }
  }

  /** Every stalled slice is judged before any spare can start its siblings. */
  private void look() {
    now = machine.nanoTime();
    pauseNanos = Tuning.STALLS_PER_LOOK * stallNanos;
    sawWork = false;
    for (int index = 0; index < watches.length; index++) {
      lookAtLoop(scheduler.loop(index), watches[index]);
    }
    for (int index = 0; index < watches.length; index++) {
      Loop loop = scheduler.loop(index);
      Watch watch = watches[index];
      if (watch.stall != null) {
        loop.pollDuringSlice(now, stallNanos / 4); // Other loops can then steal its events.
        if (!needsSpare(loop, watch) || !relieve(loop, watch)) {
          lookAgainIn(stallNanos);
        }
      }
    }
    long youngestAge = Long.MAX_VALUE / 2;
    for (PooledCarrier pooled : service.pool.carriers()) {
      GreenThread thread = pooled.carrier.mounted();
      if (pooled.isOffLoop() && pooled.carrier.isInSlice()) {
        lookOffLoop(pooled);
      }
      if (thread != null && pooled.carrier.seat.isCounted() && !pooled.carrier.seat.isReserved()) {
        youngestAge = Math.min(youngestAge, now - thread.readyNanos);
      }
    }
    scheduler.cores.youngestReadyNanos = now - youngestAge;
    if (scheduler.cores.hasRunnable(now)) {
      scheduler.wakeIdleLoop();
    }
    service.incidents.passOnAlert();
  }

  private void lookAtLoop(Loop loop, Watch watch) {
    long slices = loop.token.slices();
    watch.ticket = loop.token.runningTicket();
    watch.stall = null;
    if (slices != watch.slices || watch.ticket != 0) {
      watch.slices = slices;
      sawWork = true;
    }
    if (watch.ticket == 0) {
      loop.wakeIfClaimed();
      return;
    }
    PooledCarrier pooled = requireNonNull(watch.carrier);
    Carrier carrier = pooled.carrier;
    long startNanos = carrier.sliceStartNanos();
    Stall stall = carrier.saysItBlocks() ? Stall.PINNED : judge(pooled, startNanos);
    // While the token is borrowed the slice cannot end, so its seat is sure to be released.
    if (stall == null || !loop.token.tryBorrow(watch.ticket)) {
      return;
    }
    try {
      carrier.seat.watch();
      count(carrier, stall, startNanos);
      loop.balancer.callStandby();
    } finally {
      loop.token.reopen(watch.ticket);
    }
    watch.stall = stall;
    if (watch.ticket != watch.reportedTicket && now - startNanos >= Incidents.REPORTED_NANOS) {
      watch.reportedTicket = watch.ticket;
      service.incidents.alertLater();
    }
  }

  /** Measures from half the stall time on, so that the verdict is there when that has passed. */
  private @Nullable Stall judge(PooledCarrier pooled, long startNanos) {
    long leftNanos = stallNanos - (now - startNanos);
    if (leftNanos > stallNanos / 2) {
      return null;
    }
    Stall stall = pooled.probe.look(startNanos, now);
    if (stall == null || leftNanos > 0) {
      lookAgainIn(Math.max(leftNanos, stallNanos / 3));
      return null;
    }
    return stall;
  }

  private static void count(Carrier carrier, Stall stall, long startNanos) {
    GreenThread thread = carrier.mounted();
    if (stall != Stall.COMPUTING) {
      carrier.seat.stopCounting();
    } else if (thread != null && !thread.expectsTimeSlicing()) {
      carrier.computingSliceNanos = startNanos;
      thread.computes();
      carrier.seat.count(thread);
    }
  }

  private boolean needsSpare(Loop loop, Watch watch) {
    Carrier carrier = requireNonNull(watch.carrier).carrier;
    if (carrier.seat.isCounted() && scheduler.cores.extras() >= Tuning.MAX_EXTRAS) {
      return false;
    }
    return watch.stall != Stall.COMPUTING
        || loop.isDelayedBy(watch.ticket)
        || scheduler.cores.hasRunnable(now)
        || carrier.seat.isExtra()
        || now - carrier.sliceStartNanos() > Tuning.PATIENCE_NANOS;
  }

  /**
   * Gets the spare first: a loop must never be taken from its carrier with nobody to give it to.
   */
  private boolean relieve(Loop loop, Watch watch) {
    PooledCarrier stuck = requireNonNull(watch.carrier);
    PooledCarrier spare = service.pool.claimOrStart();
    if (spare == null) {
      if (watch.stall != Stall.COMPUTING && service.pool.isAtLimit()) {
        service.incidents.limitReached(stuck.carrier);
      }
      return false;
    }
    if (!loop.token.tryBorrow(watch.ticket)) {
      spare.assign(null);
      lookAgainIn(stallNanos / 8);
      return false;
    }
    loop.counters.reliefs++;
    loop.endSlice(stuck.carrier.mounted(), now);
    stuck.loop = null;
    loop.token.takeForGood(watch.ticket);
    assign(spare, loop);
    service.incidents.alertLater();
    lookAgainIn(stallNanos / 2 + stallNanos / 8); // The spare's first slice may be the same.
    return true;
  }

  /** A slice off the loops may have blocked since, or gone on to compute. */
  private void lookOffLoop(PooledCarrier pooled) {
    Carrier carrier = pooled.carrier;
    long startNanos = carrier.sliceStartNanos();
    Stall stall = now - startNanos < stallNanos ? null : pooled.probe.look(startNanos, now);
    if (stall != null && carrier.sliceStartNanos() == startNanos) {
      count(carrier, stall, startNanos);
    }
    // A brief extra keeps its priority: it may hold a lock, and a new carrier would cost more.
    boolean hasLasted = now - startNanos > Tuning.STALLS_PER_LOOK * stallNanos;
    if (hasLasted && carrier.seat.isExtra()) {
      double perCore = (double) scheduler.cores.extras() / scheduler.cores.parallelism();
      int needed = (int) Math.ceil(Math.log(Math.max(1, perCore)) / LOG_NICE_STEP);
      machine.lowerPriority(carrier, Math.max(Tuning.EXTRA_NICENESS, needed));
    }
  }

  private void lookAgainIn(long nanos) {
    pauseNanos = Math.min(pauseNanos, nanos);
  }

  /** The sleeper's side of {@link Sleep}: the work that it must not miss is a loop waking up. */
  boolean sleepWithLoops() {
    sleep.announce(parker);
    boolean allAsleep = true;
    for (int index = 0; index < watches.length; index++) {
      allAsleep &= scheduler.loop(index).sleep.isAnnounced();
    }
    // A loop that has queued a thread for a core and gone back to sleep did so before it announced.
    allAsleep &= scheduler.cores.waiting() == 0 && !service.incidents.isAlertPending();
    if (allAsleep) {
      parker.await(Parker.FOREVER);
    }
    sleep.end();
    return allAsleep;
  }
}
