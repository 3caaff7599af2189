package io.lazyloop.internal.relief;

import static java.util.Objects.requireNonNull;

import io.lazyloop.internal.loop.Carrier;
import io.lazyloop.internal.loop.GreenThread;
import io.lazyloop.internal.loop.Loop;
import io.lazyloop.internal.loop.Machine;
import io.lazyloop.internal.loop.Scheduler;
import io.lazyloop.internal.policy.HeapGauge;
import io.lazyloop.internal.policy.Tuning;
import io.lazyloop.internal.sync.Parker;
import io.lazyloop.internal.sync.Sleep;
import org.jspecify.annotations.Nullable;

/**
 * Finds slices that stall their loop and gives the loop to a spare, and frees the slots of slices
 * that block or never end. It takes no lock that a green thread could hold. It sleeps while the
 * loops do and no long runner waits. A look visits each loop and each carrier twice at most.
 */
final class Watchdog implements Runnable {
  /** What the watchdog knows of one loop. */
  private static final class Watch {
    @Nullable PooledCarrier carrier;
    long slices = -1;
    long reportedTicket;

    // The slice that stalls it, on this look.
    @Nullable Stall stall;
    long ticket;
    long sliceNanos;
  }

  final Parker parker;
  final Sleep sleep = new Sleep();
  private final ReliefService service;
  private final Scheduler scheduler;
  private final Machine machine;
  private final HeapGauge heap = new HeapGauge();
  private final Watch[] watches;
  private final long stallNanos;
  private int idleLooks;

  // The current look.
  private long now;
  private boolean late;
  private boolean sawSlowSlice;
  private long pauseNanos;
  private int offLoop;
  private int computing;
  private int exempt;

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
    rehearse();
    machine.shortenWatchdogTimeSlice();
    long expectedNanos = machine.nanoTime();
    while (true) {
      try {
        now = machine.nanoTime();
        late = now - expectedNanos > stallNanos;
        look();
        boolean slept = idleLooks >= 2 && sleepWithLoops();
        expectedNanos = machine.nanoTime() + (slept ? 0 : pauseNanos);
        if (!slept) {
          parker.await(pauseNanos);
        }
      } catch (RuntimeException | Error failure) {
        service.incidents.failed(failure);
        idleLooks = 0;
        machine.pause(Tuning.STALLS_PER_LOOK * stallNanos);
      }
    }
  }

  /**
   * Code needs memory the first time it runs, and relief is often first needed when there is none.
   */
  private void rehearse() {
    LongRunners queue = new LongRunners(1, 0);
    for (int i = 0; i < 5; i++) {
      queue.offer(scheduler.newThread(), false, 0);
    }
    while (!queue.isEmpty()) {
      queue.poll(false, 0);
    }
    var _ = heapHasRoomToGrow();
    var _ = Stall.values();
    machine.pause(1);
  }

  private void look() {
    pauseNanos = Tuning.STALLS_PER_LOOK * stallNanos;
    idleLooks++;
    sawSlowSlice = false;
    countCores();
    int stalled = 0;
    for (int index = 0; index < watches.length; index++) {
      stalled += lookAt(scheduler.loop(index), watches[index]) ? 1 : 0;
    }
    boolean queued = !service.longRunners.isEmpty();
    if (stalled > 0 || queued) {
      idleLooks = 0;
      lookAtCarriers();
    } else if (service.anyComputes()) {
      lookAtCarriers(); // A slice that has since blocked must not count against the loops' cores.
    } else if (!sawSlowSlice) {
      heap.readAtRest(machine.usedHeapBytes(), machine.collections());
    }
    boolean loopWaitsForSlot = stalled > 0 && relieveStalled(stalled);
    boolean someoneWaits = loopWaitsForSlot || (queued && service.slots.free() <= 0);
    if (service.growth.isDue(someoneWaits, exempt, now)) {
      grow(loopWaitsForSlot && stalled == watches.length);
    }
    if (someoneWaits
        && service.longRunners.hasUnderWay()
        && service.growth.isPassDue(now)
        && heapHasRoomToGrow()) {
      service.slots.offerPass();
      lookAgainIn(stallNanos / 8);
    }
    if (service.hasAdmissible()) {
      scheduler.wakeIdleLoop();
    }
    service.incidents.passOnAlert();
  }

  /** Returns whether a slice stalls the loop. */
  private boolean lookAt(Loop loop, Watch watch) {
    long slices = loop.token.slices();
    watch.ticket = loop.token.runningTicket();
    watch.stall = null;
    if (slices != watch.slices || watch.ticket != 0) {
      watch.slices = slices;
      idleLooks = 0;
    }
    if (watch.ticket == 0) {
      loop.wakeIfClaimed();
      return false;
    }
    PooledCarrier pooled = requireNonNull(watch.carrier);
    Carrier carrier = pooled.carrier;
    long startNanos = carrier.sliceStartNanos();
    watch.sliceNanos = now - startNanos;
    sawSlowSlice |= watch.sliceNanos > Tuning.LOOK_NANOS;
    Stall stall = carrier.saysItBlocks() ? Stall.PINNED : null;
    boolean expected = false;
    if (stall == null && watch.sliceNanos >= stallNanos) {
      stall = pooled.probe.look(startNanos, now, late);
      lookAgainIn(stall == null ? stallNanos / 2 : stallNanos);
      // A slice with a slot is presumed to compute: on a shared CPU, measuring takes many looks.
      expected = stall == null && !late && carrier.slot.isHeld();
      stall = expected ? Stall.COMPUTING : stall;
    } else if (watch.sliceNanos >= stallNanos / 2 && !carrier.slot.isInUse()) {
      var _ = pooled.probe.look(startNanos, now, late); // The next look can then judge it.
      lookAgainIn(stallNanos - watch.sliceNanos);
    }
    // While the token is borrowed the slice cannot end, so its slot is sure to be released.
    if (stall == null || !loop.token.tryBorrow(watch.ticket)) {
      return false;
    }
    try {
      carrier.slot.stalledOnLoop(needsSlot(carrier, stall));
      GreenThread thread = carrier.mounted();
      if (stall == Stall.COMPUTING && !expected && thread != null) {
        carrier.foundStalling(startNanos);
        thread.warnFamily();
        machine.setTimeSlice(carrier, Tuning.LONG_TIME_SLICE_NANOS);
      }
      loop.callStandby();
    } finally {
      loop.token.reopen(watch.ticket);
    }
    watch.stall = stall;
    if (watch.ticket != watch.reportedTicket && watch.sliceNanos >= StallReporter.TICK_NANOS) {
      watch.reportedTicket = watch.ticket;
      service.incidents.alertLater();
    }
    return true;
  }

  private static boolean needsSlot(Carrier carrier, Stall stall) {
    GreenThread thread = carrier.mounted();
    return stall == Stall.COMPUTING && (thread == null || !thread.expectsTimeSlicing());
  }

  /** Frees the slots of carriers off the loops that are blocked, and counts those at work. */
  private void lookAtCarriers() {
    offLoop = 0;
    computing = 0;
    exempt = 0;
    for (PooledCarrier pooled = null; (pooled = service.pool.after(pooled)) != null; ) {
      Carrier carrier = pooled.carrier;
      long startNanos = carrier.sliceStartNanos();
      if (pooled.isOffLoop() && carrier.isInSlice()) {
        offLoop++;
        Stall stall = null;
        if (now - startNanos >= stallNanos || carrier.saysItBlocks()) {
          stall = pooled.probe.look(startNanos, now, late);
          lookAgainIn(stall == null ? stallNanos / 2 : 2 * stallNanos);
        }
        if (stall != null) {
          carrier.slot.found(needsSlot(carrier, stall));
        }
      }
      computing += carrier.slot.computes() ? 1 : 0;
      exempt += carrier.slot.isExempt() ? 1 : 0;
    }
  }

  private void countCores() {
    if (scheduler.cores.isReadingDue(now)) {
      scheduler.cores.read(machine.availableCpuNanos(), now);
    }
    scheduler.cores.update(service.anyComputes() ? service.pool.computingOffLoops() : 0);
  }

  /** Returns whether some loop stays stalled because too many threads compute. */
  private boolean relieveStalled(int stalled) {
    boolean waitsForSlot = false;
    for (int index = 0; index < watches.length; index++) {
      Watch watch = watches[index];
      if (watch.stall == null) {
        continue;
      }
      Loop loop = scheduler.loop(index);
      loop.pollDuringSlice(now, stallNanos / 4);
      if (shouldRelieve(loop, watch, stalled) && relieve(loop, watch)) {
        stalled--;
        offLoop++;
      } else {
        if (loop.hasShortTask()) {
          scheduler.wakeIdleLoop();
        }
        waitsForSlot |= watch.stall == Stall.COMPUTING && service.slots.free() < 0;
      }
    }
    return waitsForSlot;
  }

  private boolean shouldRelieve(Loop loop, Watch watch, int stalled) {
    if (watch.stall == Stall.COMPUTING) {
      return service.rules.relievesComputing(
          watch.sliceNanos,
          loop.hasShortTask() || service.hasAdmissible() || waitsBesideExtraSlot(loop),
          stalled,
          service.slots.free());
    }
    return watch.stall == Stall.PINNED
        || service.rules.relievesBlocked(
            watch.sliceNanos, offLoop, heapHasRoomForBlocked(offLoop + stalled));
  }

  /** With more slots than loops, a long runner can wait in a loop's queue while a slot is free. */
  private boolean waitsBesideExtraSlot(Loop loop) {
    return service.slots.limit() > watches.length && service.slots.free() > 0 && loop.hasTask();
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
      lookAgainIn(stallNanos);
      return false;
    }
    if (!loop.token.tryBorrow(watch.ticket)) {
      spare.assign(null);
      lookAgainIn(stallNanos / 8);
      return false;
    }
    loop.counters().reliefs++;
    stuck.loop = null;
    loop.token.takeForGood(watch.ticket);
    assign(spare, loop);
    service.incidents.alertLater();
    lookAgainIn(stallNanos + stallNanos / 8);
    return true;
  }

  /** Stops counting the slices that have computed for longest, which frees their slots. */
  private void grow(boolean everyLoopStalls) {
    int step = service.growth.step();
    if (!heapHasRoomToGrow()
        && !collectionMakesRoom()
        && !(everyLoopStalls && service.growth.isOverdue(now))) {
      return;
    }
    service.longRunners.allowOldest();
    service.growth.grew(now);
    for (int freed = 0; freed < step; freed++) {
      Carrier oldest = null;
      for (PooledCarrier pooled = null; (pooled = service.pool.after(pooled)) != null; ) {
        Carrier carrier = pooled.carrier;
        if (carrier.slot.isHeld()
            && (oldest == null || carrier.sliceStartNanos() - oldest.sliceStartNanos() < 0)) {
          oldest = carrier;
        }
      }
      if (oldest != null) {
        oldest.slot.exempt();
      }
    }
    lookAgainIn(stallNanos / 8);
  }

  private boolean heapHasRoomForBlocked(int blocked) {
    long usedBytes = machine.usedHeapBytes();
    return HeapGauge.hasRoom(machine.maxHeapBytes() - usedBytes, usedBytes, blocked, 1);
  }

  private boolean heapHasRoomToGrow() {
    long usedBytes = machine.usedHeapBytes();
    long heldBytes = heap.heldBytes(usedBytes, machine.collections());
    long freeBytes = machine.maxHeapBytes() - usedBytes;
    return HeapGauge.hasRoom(freeBytes, heldBytes, computing, service.growth.step());
  }

  private boolean collectionMakesRoom() {
    if (!service.growth.shouldCollect(now)) {
      return false;
    }
    machine.collectGarbage();
    boolean helped = heapHasRoomToGrow();
    if (helped) {
      service.growth.collectionHelped();
    }
    return helped;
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
    // A loop that has queued a long runner and gone back to sleep did so before it announced.
    allAsleep &= service.longRunners.isEmpty() && !service.incidents.isAlertPending();
    if (allAsleep) {
      parker.await(Parker.FOREVER);
      idleLooks = 0;
    }
    sleep.end();
    return allAsleep;
  }
}
