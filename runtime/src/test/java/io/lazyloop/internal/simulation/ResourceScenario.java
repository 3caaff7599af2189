package io.lazyloop.internal.simulation;

import static io.lazyloop.internal.simulation.World.MICRO;
import static io.lazyloop.internal.simulation.World.MILLI;
import static org.assertj.core.api.Assertions.assertThat;

import io.lazyloop.internal.simulation.Workloads.Batch;

/** Resources are bounded as on stock. */
enum ResourceScenario implements Scenario {
  BLOCKED_CALLS {
    @Override
    public void check(World world) {
      int limit = world.relief.scheduler.settings().maxCarriers();
      Workloads.server(world, 8, 1_000, () -> 10 * MICRO);
      Batch few = Workloads.batch(world, world.loops + 2, false, () -> world.block(2_000));
      world.warmUp(30 * MILLI + world.loops * 200L * MICRO);
      world.run(50 * MILLI);
      assertThat(few.started).isEqualTo(world.loops + 2);
      assertThat(world.latencies.percentile(99)).as("p99 beside them").isLessThan(200);

      Batch flood = Workloads.batch(world, 2 * limit, false, () -> world.block(1_000));
      world.run(1_000 * MILLI);
      assertThat(world.machine.peakCarriers).isEqualTo(limit);
      assertThat(world.relief.incidents.takeBlockedAtLimit()).isNotNull();
      world.run(12_000 * MILLI);
      assertThat(flood.finished).isEqualTo(2 * limit);
      assertThat(world.machine.carriers()).as("after the spares retire").isEqualTo(world.loops);
    }
  }
}
