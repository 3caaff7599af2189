package io.lazyloop.internal.simulation;

import static io.lazyloop.internal.simulation.World.MICRO;
import static io.lazyloop.internal.simulation.World.MILLI;
import static org.assertj.core.api.Assertions.assertThat;

import io.lazyloop.internal.simulation.SimulatedThread.Then;
import io.lazyloop.internal.simulation.Workloads.Batch;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Promise 5: nobody starves. */
enum StarvationScenario implements Scenario {
  UNFAIR_LOCK {
    @Override
    public void check(World world) {
      int[] turns = Workloads.unfairLock(world, 60 * MICRO);
      world.run(100 * MILLI);
      // With one loop the waker takes the lock again before the waiter can run, as on stock.
      int least = world.loops == 1 ? 0 : 30;
      assertThat(turns[0] + turns[1]).isGreaterThan(80);
      assertThat(Math.min(turns[0], turns[1])).as("turns").isGreaterThanOrEqualTo(least);
    }
  },

  /** One such wait must not make the next one longer without end. */
  SPINNERS_WAIT_FOR_A_QUEUED_THREAD {
    @Override
    public void check(World world) {
      // Garbage, which no spinner holds, fills most of the heap.
      world.machine.garbageBytes = world.machine.maxHeapBytes / 10 * 9;
      world.start(_ -> Then.EXIT);
      world.run(50 * MILLI);
      for (int time = 0; time < 4; time++) {
        spin(world, 900);
      }
      assertThat(world.machine.collections).isZero();

      // A young collection hides what the spinners hold, and leaves the old garbage.
      world.machine.at(world.machine.now() + 5 * MILLI, () -> world.machine.collections++);
      spin(world, 2_000);
    }

    private static void spin(World world, int limitMillis) {
      int spinners = 2 * world.loops + 1;
      int[] arrived = {0};
      int[] finished = {0};
      world.startFamily(
          spinners,
          _ -> {
            for (arrived[0]++; arrived[0] < spinners; ) {
              world.machine.compute(MILLI);
            }
            finished[0]++;
            return Then.EXIT;
          });
      for (int millis = 0; millis < limitMillis && finished[0] < spinners; millis++) {
        world.run(MILLI);
      }
      assertThat(finished[0]).isEqualTo(spinners);
    }
  },

  /** A cold pool: one thread opens a connection, in several round trips, and the rest spin. */
  SPINNERS_WAIT_FOR_A_THREAD_UNDER_WAY {
    @Override
    public void check(World world) {
      // Once every carrier holds a spinner, nothing can help.
      int spares = world.relief.scheduler.settings().maxCarriers() - world.loops;
      int threads = Math.min(30 * world.loops, spares);
      int[] started = {0};
      int[] finished = {0};
      int[] startedWhenOpen = {0};
      world.startFamily(
          threads,
          thread -> {
            if (thread.slices == 1 && ++started[0] > 1) {
              while (startedWhenOpen[0] == 0) {
                world.machine.compute(MILLI);
              }
            } else if (thread.slices <= 20) {
              world.machine.compute(3 * MILLI);
              return thread.sleep(MILLI);
            } else {
              startedWhenOpen[0] = started[0];
            }
            finished[0]++;
            return Then.EXIT;
          });
      for (int millis = 0; millis < 1_000 && finished[0] < threads; millis++) {
        world.run(MILLI);
      }
      assertThat(finished[0]).isEqualTo(threads);
      assertThat(startedWhenOpen[0]).as("at once").isLessThanOrEqualTo(4 * world.loops + 4);
    }
  },

  /** The loops never run dry, and everybody else still has a share. */
  BESIDE_THREADS_THAT_WAKE_EACH_OTHER {
    @Override
    public void check(World world) {
      List<SimulatedThread> pairs =
          Stream.generate(() -> Workloads.pingPong(world)).limit(2L * world.loops).toList();
      Workloads.server(world, 8, 2_000, () -> 10 * MICRO);
      Batch batch = Workloads.batch(world, 8, 0, false, () -> world.machine.compute(MILLI));
      world.warmUp(10 * MILLI);
      List<Long> before = pairs.stream().map(pair -> pair.slices).toList();
      world.run(15 * MILLI);
      assertThat(IntStream.range(0, pairs.size()))
          .allMatch(pair -> pairs.get(pair).slices > before.get(pair));
      assertThat(batch.finished).isEqualTo(8);
      assertThat(world.latencies.percentile(99)).as("p99").isLessThan(4_000);
    }
  }
}
