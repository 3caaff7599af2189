package io.lazyloop.internal.relief;

import io.lazyloop.internal.jdk.NotInlined;
import io.lazyloop.internal.loop.Carrier;
import io.lazyloop.internal.loop.LoopIo;
import io.lazyloop.internal.loop.Machine;
import io.lazyloop.internal.loop.Relief;
import io.lazyloop.internal.loop.Scheduler;
import io.lazyloop.internal.loop.Settings;
import io.lazyloop.internal.policy.ComputeSlots;
import io.lazyloop.internal.policy.Growth;
import io.lazyloop.internal.policy.ReliefRules;
import io.lazyloop.internal.sync.Task;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Hands out the compute slots of the scheduler that it makes. A loop takes a long runner when it
 * has run dry, and between turns. A carrier that was relieved goes on taking them off the loops.
 *
 * <pre>
 * a carrier that queues a long runner   a carrier that ends a long slice
 * 1. queues it                          1. frees its slot
 * 2. before it sleeps, takes one if     2. before it sleeps, takes one if
 *    a slot is free                        any is queued
 * </pre>
 *
 * Each writes before it reads, so at least one sees the other. The watchdog, which also frees
 * slots, wakes a loop for each.
 */
public final class ReliefService implements Relief {
  public final Scheduler scheduler;
  public final Incidents incidents = new Incidents();
  final Machine machine;
  final ComputeSlots slots;
  final LongRunners longRunners;
  final ReliefRules rules;
  final Growth growth;
  final CarrierPool pool;
  final Watchdog watchdog;

  /** Makes one loop for each poller. Nothing runs until {@link #start}. */
  public ReliefService(Settings settings, Machine machine, List<? extends LoopIo> pollers) {
    this.machine = machine;
    scheduler = new Scheduler(settings, machine, this, pollers);
    slots = new ComputeSlots(settings.loops());
    rules = new ReliefRules(settings.stallNanos(), settings.loops());
    growth = new Growth(settings.stallNanos(), settings.loops());
    longRunners = new LongRunners(growth.firstIntervalNanos(), machine.nanoTime());
    pool = new CarrierPool(this, settings.maxCarriers());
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

  @Override
  @NotInlined
  public boolean tryAdmit(Carrier carrier) {
    return longRunners.isEmpty() && carrier.slot.tryAcquire();
  }

  @Override
  @NotInlined
  public boolean defer(Task task, boolean wokenByThread, long now) {
    boolean queued = longRunners.offer(task, wokenByThread, now);
    loopWoke(); // Only the watchdog frees the slot of a slice that never ends.
    return queued;
  }

  @Override
  public boolean hasAdmissible() {
    return !longRunners.isEmpty() && (slots.free() > 0 || canUsePass());
  }

  private boolean canUsePass() {
    return slots.hasPass() && longRunners.hasUnderWay();
  }

  @Override
  @NotInlined
  public @Nullable Task takeLongRunner(Carrier carrier) {
    while (!longRunners.isEmpty() && carrier.slot.tryAcquire()) {
      Task task = longRunners.poll(carrier.budget.gaveWay(), machine.nanoTime());
      if (task != null) {
        if (hasAdmissible()) {
          scheduler.wakeIdleLoop();
        }
        return task;
      }
      carrier.slot.release();
    }
    return canUsePass() && carrier.slot.tryTakePass() ? takeWithPass(carrier) : null;
  }

  private @Nullable Task takeWithPass(Carrier carrier) {
    Task task = null;
    try {
      task = longRunners.pollUnderWay();
      return task;
    } finally {
      if (task == null) {
        carrier.slot.release();
      }
    }
  }

  @Override
  public boolean anyComputes() {
    return slots.anyComputes();
  }

  @Override
  public boolean shouldYield(Carrier carrier, long sliceNanos) {
    return rules.yields(sliceNanos, carrier.servesLoop(), slots.free(), longRunners.hasStarted());
  }

  @Override
  @NotInlined
  public void longSliceEnded(Carrier carrier, long nanos, long now) {
    if (!carrier.budget.gaveWay() && !carrier.slot.isBlocked() && !carrier.slot.hasPass()) {
      growth.sliceFinished(nanos, now);
    }
    carrier.slot.release();
    if (nanos >= StallReporter.TICK_NANOS) {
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

  /** How many threads may compute at once. */
  public int parallelism() {
    return slots.limit();
  }

  /**
   * Any thread. It wakes nobody: the watchdog stays awake while a thread waits for a slot, and
   * wakes a loop when it finds one free.
   */
  public void setParallelism(int size) {
    slots.setLimit(size);
  }

  /** How many threads wait for a compute slot. */
  public int longRunnersWaiting() {
    return longRunners.size();
  }
}
