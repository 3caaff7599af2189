package io.lazyloop.internal.simulation;

import io.lazyloop.internal.loop.GreenThread;
import java.util.function.Function;

/** Stands in for the JDK's virtual thread. Its body is called once for each slice. */
final class SimulatedThread implements Runnable {
  /** How a slice ends. */
  enum Then {
    PARK,
    YIELD,
    EXIT
  }

  private final World world;
  private final GreenThread scheduler;
  private final Function<SimulatedThread, Then> body;
  private boolean runnable;
  private boolean parked;
  private boolean permit;

  /** The machine's idle time when it became ready, or -1. */
  private long readyAtIdleNanos = -1;

  long slices;
  boolean ended;

  SimulatedThread(World world, Function<SimulatedThread, Then> body) {
    this.world = world;
    this.body = body;
    scheduler = world.relief.scheduler.newThread();
  }

  /** It could run from now on, whether or not a loop has noticed. */
  void becomesReady() {
    if (readyAtIdleNanos < 0) {
      readyAtIdleNanos = world.machine.idleCoreNanos();
    }
  }

  void submit() {
    becomesReady();
    runnable = true;
    scheduler.execute(this);
  }

  void unpark() {
    permit = !parked;
    if (parked) {
      parked = false;
      submit();
    }
  }

  Then sleep(long nanos) {
    var _ = world.machine.currentCarrier().arm(this::unpark, nanos);
    return Then.PARK;
  }

  @Override
  public void run() {
    if (!runnable) {
      throw new IllegalStateException("a thread was queued twice");
    }
    runnable = false;
    slices++;
    world.slicesThatNeededCore += scheduler.needsCore() ? 1 : 0;
    world.waitsBesideIdleCore.add(world.machine.idleCoreNanos() - readyAtIdleNanos);
    readyAtIdleNanos = -1;
    world.machine.spend(Costs.MOUNT);
    Then then = body.apply(this);
    if (then == Then.YIELD || (then == Then.PARK && permit)) {
      permit &= then == Then.YIELD;
      submit();
    } else {
      parked = then == Then.PARK;
      ended = then == Then.EXIT;
    }
  }
}
