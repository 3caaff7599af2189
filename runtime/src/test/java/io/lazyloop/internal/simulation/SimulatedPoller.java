package io.lazyloop.internal.simulation;

import io.lazyloop.internal.loop.Loop;
import io.lazyloop.internal.loop.LoopIo;
import java.util.ArrayDeque;
import java.util.Queue;

/** A loop's epoll: events wait in it until somebody polls. */
final class SimulatedPoller extends SimulatedMachine.SimulatedParker implements LoopIo {
  private static final int MAX_EVENTS = 64;

  private final SimulatedMachine machine;
  private final Queue<Runnable> ready = new ArrayDeque<>();

  SimulatedPoller(SimulatedMachine machine) {
    machine.super();
    this.machine = machine;
  }

  void signal(Runnable wakeUp) {
    ready.add(wakeUp);
    resume(Costs.WAKE_LATENCY + machine.random.nextLong(Costs.WAKE_LATENCY));
  }

  @Override
  public void await(long timeoutNanos) {
    machine.spend(Costs.POLL);
    super.await(ready.isEmpty() ? timeoutNanos : 0);
  }

  @Override
  void sleepChanged(boolean asleep) {
    machine.loopSleeps(asleep);
  }

  @Override
  public boolean dispatch(Loop loop, long sinceNanos) {
    for (int count = 0; count < MAX_EVENTS && !ready.isEmpty(); count++) {
      loop.queuePatiently(ready.remove(), true);
    }
    return ready.isEmpty();
  }
}
