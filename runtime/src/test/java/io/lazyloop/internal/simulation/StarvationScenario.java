package io.lazyloop.internal.simulation;

import static io.lazyloop.internal.simulation.World.MICRO;
import static io.lazyloop.internal.simulation.World.MILLI;
import static org.assertj.core.api.Assertions.assertThat;

import io.lazyloop.internal.simulation.SimulatedThread.Then;
import io.lazyloop.internal.simulation.Workloads.Batch;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Nobody starves who would not on stock. */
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

  /** Stock would have begun the queued task before the spinners that wait for it. */
  SPINNERS_THAT_OVERTOOK_A_BATCH {
    @Override
    public void check(World world) {
      int tasks = 4 * world.loops + 4;
      Batch batch = Workloads.batch(world, tasks, false, () -> world.machine.compute(20 * MILLI));
      world.run(15 * MILLI);
      for (int spinner = 0; spinner < Math.min(world.loops, 8); spinner++) {
        world.startFamily(
            1,
            _ -> {
              while (batch.finished < tasks) {
                world.machine.compute(MILLI);
              }
              return Then.EXIT;
            });
      }
      world.run(2_500 * MILLI);
      assertThat(batch.finished).isEqualTo(tasks);
    }
  },

  /** The same, where the loops' own queues have let the batch's last tasks pass the others. */
  SPINNERS_AT_THE_END_OF_A_BATCH {
    @Override
    public void check(World world) {
      int cores = Math.min(world.loops, 8);
      int jobs = 6 * cores;
      int[] finished = {0};
      world.relief.scheduler.cores.setParallelism(cores);
      world.machine.startPlatformThread(
          () -> {
            for (int number = 0; number < jobs + cores; number++) {
              boolean spins = number >= jobs;
              world.machine.spend(Costs.MOUNT);
              world.start(
                  _ -> {
                    do {
                      world.machine.compute(8 * MILLI);
                    } while (spins && finished[0] < jobs);
                    finished[0] += spins ? 0 : 1;
                    return Then.EXIT;
                  });
            }
          });
      world.run(2_500 * MILLI);
      assertThat(finished[0]).isEqualTo(jobs);
    }
  },

  /** Events do not wait for tasks from outside, and those do not starve beside events. */
  SERVER_BESIDE_A_BACKLOG {
    @Override
    public void check(World world) {
      Workloads.server(world, 8, 2_000, () -> 10 * MICRO);
      world.warmUp(10 * MILLI);
      int tasks = 300 * Math.min(world.loops, 64);
      Batch batch = Workloads.batch(world, tasks, false, () -> world.machine.compute(100 * MICRO));
      world.run(60 * MILLI);
      assertThat(batch.finished).isEqualTo(tasks);
      assertThat(world.latencies.percentile(99)).as("p99").isLessThan(1_000);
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
      for (int millis = 0; millis < 5_000 && finished[0] < threads; millis++) {
        world.run(MILLI);
      }
      assertThat(finished[0]).isEqualTo(threads);
      assertThat(startedWhenOpen[0]).as("at once").isLessThanOrEqualTo(4 * world.loops + 4);
    }
  },

  /** The computation that made a spinner take the reserved seat ends, and the spinner goes on. */
  SPINNER_IN_THE_RESERVED_SEAT {
    @Override
    public void check(World world) {
      world.relief.scheduler.cores.setParallelism(1);
      boolean[] opened = {false};
      for (long pause : List.of(100 * MILLI, 400 * MILLI)) {
        boolean spins = pause == 100 * MILLI;
        world.startFamily(
            1,
            thread -> {
              if (thread.slices <= 2) {
                world.machine.compute(10 * MILLI); // From now on it needs a core.
                return thread.sleep(thread.slices == 1 ? MILLI : pause);
              }
              while (spins && !opened[0]) {
                world.machine.compute(MILLI);
              }
              opened[0] = true;
              return Then.EXIT;
            });
        world.run(30 * MILLI);
      }
      Workloads.batch(world, 1, false, () -> world.machine.compute(250 * MILLI));
      world.run(600 * MILLI);
      assertThat(opened[0]).isTrue();
    }
  },

  /** The loops never run dry, and everybody else still has a share. */
  BESIDE_THREADS_THAT_WAKE_EACH_OTHER {
    @Override
    public void check(World world) {
      List<SimulatedThread> pairs =
          Stream.generate(() -> Workloads.pingPong(world)).limit(2L * world.loops).toList();
      Workloads.server(world, 8, 2_000, () -> 10 * MICRO);
      world.warmUp(10 * MILLI);
      Batch batch = Workloads.batch(world, 8, false, () -> world.machine.compute(MILLI));
      List<Long> before = pairs.stream().map(pair -> pair.slices).toList();
      world.run(30 * MILLI);
      assertThat(IntStream.range(0, pairs.size()))
          .allMatch(pair -> pairs.get(pair).slices > before.get(pair));
      assertThat(batch.finished).isEqualTo(8);
      assertThat(world.latencies.percentile(99)).as("p99").isLessThan(6_000);
    }
  }
}
