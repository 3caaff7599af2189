package io.lazyloop.internal.simulation;

import static io.lazyloop.internal.simulation.World.MICRO;
import static io.lazyloop.internal.simulation.World.MILLI;
import static org.assertj.core.api.Assertions.assertThat;

import io.lazyloop.internal.policy.Tuning;
import io.lazyloop.internal.simulation.SimulatedThread.Then;
import io.lazyloop.internal.simulation.Workloads.Batch;

/** A quick request does not wait for a slow one, and a batch runs about one task a core. */
enum ReliefScenario implements Scenario {
  /** Health checks are siblings of the requests, so only their own length sets them apart. */
  MIXED_SERVER_WITH_A_THREAD_PER_REQUEST {
    @Override
    public void check(World world) {
      Samples slow = new Samples();
      Workloads.serverOfAThreadPerRequest(
          world,
          mixedRate(world),
          arrived -> {
            boolean isSlow = world.machine.random.nextInt(200) == 0;
            world.machine.compute(isSlow ? 50 * MILLI : 50 * MICRO);
            (isSlow ? slow : world.latencies).add(world.machine.now() - arrived);
          });
      world.run(mixedNanos(world));
      assertThat(world.latencies.percentile(99)).as("quick p99").isLessThan(10_000);
      assertThat(slow.percentile(90)).as("slow p90").isLessThan(500_000);
    }
  },

  MIXED_SERVER_WITH_A_THREAD_PER_CONNECTION {
    @Override
    public void check(World world) {
      Workloads.server(
          world,
          200 * Math.min(world.loops, 16),
          mixedRate(world),
          () -> world.machine.random.nextInt(200) == 0 ? 50 * MILLI : 50 * MICRO);
      world.run(mixedNanos(world));
      // The slow requests are among these, and so are those that shared a connection with one.
      assertThat(world.latencies.percentile(97)).as("p97").isLessThan(10_000);
    }
  },

  SERVER_BESIDE_HOGS {
    @Override
    public void check(World world) {
      Workloads.server(world, 32, 3_000, () -> 10 * MICRO);
      world.run(200 * MILLI);
      world.startFamily(
          2 * world.loops,
          thread -> {
            world.machine.compute(100 * MILLI);
            return thread.sleep(MILLI);
          });
      world.warmUp(0);
      world.run(400 * MILLI);
      assertThat(world.latencies.count()).isGreaterThan(1000);
      // The watchdog starts spares one at a time.
      assertThat(world.latencies.percentile(99)).as("p99").isLessThan(12_000 + 100L * world.loops);
    }
  },

  COMPUTING_BATCH {
    @Override
    public void check(World world) {
      assertBatchStaysSmall(world, false, () -> world.machine.compute(20 * MILLI));
    }
  },

  COMPUTING_BATCH_THAT_WAITS_FIRST {
    @Override
    public void check(World world) {
      assertBatchStaysSmall(world, true, () -> world.machine.compute(20 * MILLI));
    }
  },

  BATCH_THAT_WAITS_FOR_THE_COLLECTOR {
    @Override
    public void check(World world) {
      assertBatchStaysSmall(world, false, () -> world.machine.waitInJvm(20 * MILLI));
    }
  },

  /** Nothing grows with time. */
  BATCH_OF_LONG_TASKS {
    @Override
    public void check(World world) {
      Batch batch =
          Workloads.batch(
              world, 3 * world.loops + 1, false, () -> world.machine.compute(300 * MILLI));
      world.run(2_200 * MILLI);
      assertThat(batch.finished).isEqualTo(3 * world.loops + 1);
      assertThat(batch.peakAtOnce).as("at once").isEqualTo(firstRound(world));
    }
  },

  /** A task that is handed a fair lock must not wait with it behind the rest of its batch. */
  COMPUTING_BATCH_WITH_A_FAIR_LOCK {
    @Override
    public void check(World world) {
      Batch batch = Workloads.batchWithFairLock(world, 30 * world.loops, 5 * MILLI);
      world.run(250 * MILLI);
      assertThat(batch.finished).isEqualTo(30 * world.loops);
      // Four rounds of tasks start while the lock is taken, and a few while it is handed down.
      assertThat(batch.peakAtOnce).as("at once").isLessThanOrEqualTo(8 * world.loops);
    }
  },

  /** A thread that computes, and then waits for its subtask, is not put behind the batch. */
  SUBTASKS_BESIDE_A_BATCH {
    @Override
    public void check(World world) {
      Workloads.batch(world, 40 * world.loops, false, () -> world.machine.compute(10 * MILLI));
      long[] began = {0};
      long[] took = {0};
      world.startFamily(
          1,
          parent -> {
            if (parent.slices == 1) {
              return parent.sleep(60 * MILLI);
            }
            began[0] = began[0] == 0 ? world.machine.now() : began[0];
            if (parent.slices > 7) {
              took[0] = world.machine.now() - began[0];
              return Then.EXIT;
            }
            world.machine.compute(3 * MILLI);
            world.start(
                _ -> {
                  world.machine.compute(600 * MICRO);
                  parent.unpark();
                  return Then.EXIT;
                });
            return Then.PARK;
          });
      world.run(300 * MILLI);
      assertThat(took[0] / MILLI).as("ms for 22 ms of work").isBetween(21L, 75L);
    }
  },

  /** The bean's parallelism bounds a batch, above or below the number of loops. */
  CHANGING_PARALLELISM {
    @Override
    public void check(World world) {
      Runnable work = () -> world.machine.compute(10 * MILLI);
      Batch batch = Workloads.batch(world, 40 * world.loops, false, work);
      for (int size : new int[] {world.loops + 3, Math.max(1, world.loops / 2), world.loops}) {
        world.relief.scheduler.cores.setParallelism(size);
        world.run(60 * MILLI);
        batch.peakAtOnce = 0;
        world.run(40 * MILLI);
        assertThat(batch.peakAtOnce).as("at once").isEqualTo(size);
      }
    }
  },

  /** Each hog has a parent of its own, so that none is known until it has stalled a loop. */
  UNRELATED_HOGS {
    @Override
    public void check(World world) {
      int[] started = {0};
      for (int number = 0; number < 3 * world.loops + 30; number++) {
        world.startFamily(
            1,
            _ -> {
              started[0]++;
              world.machine.compute(1000 * MILLI);
              return Then.EXIT;
            });
      }
      world.run(400 * MILLI);
      assertThat(started[0]).as("at once").isLessThanOrEqualTo(2 * world.loops + Tuning.MAX_EXTRAS);
      assertThat(world.machine.lowered).as("lowered").isLessThanOrEqualTo(started[0] - world.loops);
    }
  },

  /** A short thread goes ahead of a long queue of computing requests. */
  HEALTH_CHECK_UNDER_OVERLOAD {
    @Override
    public void check(World world) {
      long[] worst = {0};
      long[] due = {0};
      world.startFamily(
          1,
          thread -> {
            worst[0] = Math.max(worst[0], thread.slices == 1 ? 0 : world.machine.now() - due[0]);
            due[0] = world.machine.now() + 5 * MILLI;
            return thread.sleep(5 * MILLI);
          });
      Workloads.server(world, 30 * world.loops, world.loops * 1000, () -> 4 * MILLI);
      world.run(100 * MILLI);
      worst[0] = 0;
      world.run(100 * MILLI);
      assertThat(worst[0] / MILLI).as("ms late").isLessThan(15);
      assertThat(world.machine.now() - due[0]).isLessThan(15 * MILLI);
    }
  },

  /** A pause of the whole JVM makes every slice long, and is nobody's fault. */
  PAUSES_OF_THE_JVM {
    @Override
    public void check(World world) {
      Workloads.server(world, 128 * world.loops, world.loops * 2_000, () -> 80 * MICRO);
      for (int pause = 0; pause < 6; pause++) {
        world.run(7 * MILLI + world.machine.random.nextLong(6 * MILLI));
        assertThat(world.relief.scheduler.cores.waiting()).isZero();
        world.machine.pauseJvm(3 * MILLI + world.machine.random.nextLong(10 * MILLI));
        world.run(13 * MILLI);
      }
      assertThat(world.reliefs()).as("reliefs").isZero();
      assertThat(world.slicesThatNeededCore).as("slices of suspected threads").isZero();
    }
  };

  /** The slow requests then use half of the cores. */
  private static double mixedRate(World world) {
    return 2_000 * world.loops;
  }

  private static long mixedNanos(World world) {
    return Math.max(200, 4_000 / world.loops) * MILLI;
  }

  /** How many tasks begin before their parent is known for a batch. */
  private static int firstRound(World world) {
    return Math.max(world.loops, Tuning.BATCH_CHILDREN);
  }

  private static void assertBatchStaysSmall(World world, boolean waitsFirst, Runnable work) {
    Batch batch = Workloads.batch(world, 12 * world.loops, waitsFirst, work);
    world.run(120 * MILLI);
    // With very many loops, spares begin before the watchdog has judged every slice.
    int unjudged = world.loops < 256 ? 0 : world.loops / 8;
    int reserved = waitsFirst ? 1 : 0; // Threads that have started wait only a bounded time.
    assertThat(batch.peakAtOnce)
        .as("at first")
        .isLessThanOrEqualTo(firstRound(world) + unjudged + reserved);
    batch.peakAtOnce = 0;
    world.run(200 * MILLI);
    assertThat(batch.finished).isEqualTo(12 * world.loops);
    assertThat(batch.peakAtOnce).as("later").isEqualTo(world.loops + reserved);
  }
}
