package io.lazyloop.internal.simulation;

import static io.lazyloop.internal.simulation.World.MICRO;
import static io.lazyloop.internal.simulation.World.MILLI;
import static org.assertj.core.api.Assertions.assertThat;

import io.lazyloop.internal.simulation.SimulatedThread.Then;
import io.lazyloop.internal.simulation.Workloads.Batch;
import java.util.stream.IntStream;

/** Promise 2: a thread runs until it waits. */
enum RunUntilWaitScenario implements Scenario {
  /** Each request ends in a few sends, which must not put it behind those that came later. */
  ANSWERS_AFTER_COMPUTING {
    @Override
    public void check(World world) {
      int[] interrupted = {0};
      Runnable work =
          () -> {
            world.machine.compute(5 * MILLI);
            for (int send = 0; send < 3; send++) {
              interrupted[0] += world.machine.currentCarrier().budget.isSpent(true) ? 1 : 0;
            }
          };
      Batch batch = Workloads.batch(world, 8 * world.loops, 0, true, work);
      world.run(100 * MILLI);
      assertThat(batch.finished).isEqualTo(8 * world.loops);
      assertThat(interrupted[0]).isZero();
    }
  },

  /** Threads whose sockets are always ready take turns, and start no queue of new ones. */
  ALWAYS_READY_SOCKETS {
    @Override
    public void check(World world) {
      int streams = 3 * world.loops;
      long[] operations = new long[streams];
      for (int number = 0; number < streams; number++) {
        int own = number;
        world.start(
            thread -> thread.slices == 1 ? thread.sleep(MILLI) : stream(world, operations, own));
      }
      world.run(30 * MILLI);
      long[] late = new long[20 * world.loops];
      int[] started = {0};
      world.startFamily(
          late.length,
          thread -> {
            started[0] += thread.slices == 1 ? 1 : 0;
            return stream(world, late, 0);
          });
      long[] before = operations.clone();
      world.run(60 * MILLI);
      assertThat(IntStream.range(0, streams)).allMatch(own -> operations[own] > before[own]);
      assertThat(started[0]).as("started").isLessThanOrEqualTo(4 * world.loops);
      int early = started[0];
      world.run(100 * MILLI);
      assertThat(started[0]).as("started later").isGreaterThan(early);
    }

    private static Then stream(World world, long[] operations, int own) {
      while (!world.machine.currentCarrier().budget.isSpent(false)) {
        world.machine.compute(100 * MICRO);
        operations[own]++;
      }
      return Then.YIELD;
    }
  }
}
