package io.lazyloop.internal.simulation;

import io.lazyloop.internal.loop.Carrier;
import io.lazyloop.internal.loop.Loop;
import io.lazyloop.internal.policy.Affinity;
import java.util.ArrayDeque;
import java.util.Queue;

/** A connection on which requests arrive. Each request is known by its time of arrival. */
final class SimulatedSocket extends Affinity {
  private final World world;
  private final Queue<Long> requests = new ArrayDeque<>();
  private Loop home;
  private SimulatedThread reader;

  SimulatedSocket(World world) {
    this.world = world;
  }

  void receive() {
    requests.add(world.machine.now());
    SimulatedThread waiting = reader;
    reader = null;
    if (waiting != null) {
      waiting.becomesReady();
      ((SimulatedPoller) home.io).signal(waiting::unpark);
    }
  }

  /** Returns the next request; or null, and the thread must park until there is one. */
  Long read(SimulatedThread thread) {
    if (requests.isEmpty()) {
      register(world.machine.currentCarrier());
    }
    reader = requests.isEmpty() ? thread : null;
    return requests.poll();
  }

  private void register(Carrier carrier) {
    if (home == null) {
      home = carrier.loop();
    } else if (carrier.servesLoop()) {
      Loop wanted = world.relief.scheduler.homeFor(this, home, carrier.loop());
      if (wanted != home) {
        world.machine.spend(Costs.DESCRIPTOR_MOVE);
        world.descriptorMoves++;
        home = wanted;
      }
    }
  }

  int home() {
    return home.index();
  }
}
