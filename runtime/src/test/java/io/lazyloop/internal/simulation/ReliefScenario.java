package io.lazyloop.internal.simulation;

import static io.lazyloop.internal.simulation.World.MICRO;
import static io.lazyloop.internal.simulation.World.MILLI;
import static org.assertj.core.api.Assertions.assertThat;

import io.lazyloop.internal.policy.Tuning;
import io.lazyloop.internal.simulation.SimulatedThread.Then;
import io.lazyloop.internal.simulation.Workloads.Batch;
import java.util.Arrays;
import java.util.function.LongUnaryOperator;

/** Promise 3: relief keeps the loops answering, and does not multiply the work in progress. */
enum ReliefScenario implements Scenario {
  /** It does not matter on whose loop a request arrives while all of them compute. */
  LONG_REQUESTS_IN_ORDER_OF_ARRIVAL {
    @Override
    public void check(World world) {
      SimulatedMachine machine = world.machine;
      long[] latestBegun = {0};
      Samples passedBy = new Samples();
      LongUnaryOperator work =
          arrived -> {
            passedBy.add(Math.max(0, latestBegun[0] - arrived));
            latestBegun[0] = Math.max(latestBegun[0], arrived);
            return MILLI + machine.random.nextLong(18 * MILLI);
          };
      Workloads.serverOfOneRequestEach(world, 32 * world.loops, world.loops * 80, work);
      long millis = Math.max(300, 4_000 / world.loops);
      world.run(millis * MILLI);
      passedBy.clear();
      world.run(millis * MILLI);
      // The watchdog polls for a stalled loop every 2 ms.
      assertThat(passedBy.percentile(97)).as("µs by which it was passed").isLessThan(4_500);
    }
  },

  /** The kernel is told to prefer the loops only while some thread computes. */
  TIME_SLICES_BESIDE_HOGS {
    @Override
    public void check(World world) {
      SimulatedMachine machine = world.machine;
      int[] requests = countByTimeSlice(world);
      Runnable hog =
          () -> {
            machine.compute(100 * MILLI);
            assertThat(machine.timeSliceNanos()).isEqualTo(Tuning.LONG_TIME_SLICE_NANOS);
          };
      Batch hogs = Workloads.batch(world, 1, 0, false, hog);
      world.run(30 * MILLI);
      Arrays.fill(requests, 0);
      world.run(60 * MILLI);
      assertThat(requests[1]).as("short, beside the hog").isGreaterThan(10 * requests[0]);
      world.run(60 * MILLI);
      Arrays.fill(requests, 0);
      world.run(30 * MILLI);
      assertThat(hogs.finished).isOne();
      assertThat(requests[0]).as("usual, afterwards").isGreaterThan(10 * requests[1]);
    }
  },

  /** That goes for hogs that were let in beyond the slots too, but only until they block. */
  TIME_SLICES_BESIDE_HOGS_THAT_THEN_BLOCK {
    @Override
    public void check(World world) {
      SimulatedMachine machine = world.machine;
      int[] requests = countByTimeSlice(world);
      long computesUntil = machine.now() + 150 * MILLI;
      Runnable hog =
          () -> {
            while (machine.now() < computesUntil) {
              machine.compute(MILLI);
            }
            machine.pause(1000 * MILLI);
          };
      Workloads.batch(world, world.loops + 1, 0, false, hog);
      world.run(250 * MILLI);
      assertThat(requests[1]).as("short, at first").isPositive();
      Arrays.fill(requests, 0);
      world.run(50 * MILLI);
      assertThat(requests[0]).as("usual, once all block").isGreaterThan(10 * requests[1]);
    }
  },

  SERVER_BESIDE_HOGS {
    @Override
    public void check(World world) {
      Workloads.server(world, 32, 3_000, () -> 10 * MICRO);
      world.run(10 * MILLI);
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
      assertBatchStaysSmall(world, false);
    }
  },

  COMPUTING_BATCH_THAT_WAITS_FIRST {
    @Override
    public void check(World world) {
      assertBatchStaysSmall(world, true);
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

  /** The bean's parallelism is the number of slots, above or below the number of loops. */
  CHANGING_PARALLELISM {
    @Override
    public void check(World world) {
      Runnable work = () -> world.machine.compute(10 * MILLI);
      Batch batch = Workloads.batch(world, 40 * world.loops, 0, false, work);
      for (int size : new int[] {world.loops + 3, Math.max(1, world.loops / 2), world.loops}) {
        world.relief.setParallelism(size);
        world.run(60 * MILLI);
        batch.peakAtOnce = 0;
        world.run(40 * MILLI);
        assertThat(batch.peakAtOnce).as("at once").isEqualTo(size);
      }
    }
  },

  /** The first tasks look like spinners. Once some have finished, no more are let in. */
  BATCH_OF_LONG_TASKS {
    @Override
    public void check(World world) {
      Runnable work = () -> world.machine.compute(150 * MILLI);
      Batch batch = Workloads.batch(world, 12 * world.loops, 0, false, work);
      world.run(800 * MILLI);
      assertThat(batch.peakAtOnce).as("at first").isLessThanOrEqualTo(3 * world.loops + 1);
      batch.peakAtOnce = 0;
      world.run(600 * MILLI);
      assertThat(batch.peakAtOnce).as("later").isEqualTo(world.loops);
    }
  },

  /** As on stock, the heap has room for one task a core, and hardly more. */
  BATCH_IN_A_TIGHT_HEAP {
    @Override
    public void check(World world) {
      world.machine.maxHeapBytes = (world.loops * 14L) << 20;
      Runnable work = () -> world.machine.compute(200 * MILLI);
      Batch batch = Workloads.batch(world, 2 * world.loops, 10 << 20, false, work);
      world.run(450 * MILLI);
      assertThat(batch.finished).isEqualTo(2 * world.loops);
      assertThat(batch.peakAtOnce).as("at once").isEqualTo(world.loops);
    }
  },

  /** Each hog has a parent of its own, so that none is known until it has stalled a loop. */
  UNRELATED_HOGS {
    @Override
    public void check(World world) {
      int[] started = {0};
      for (int number = 0; number < 10 * world.loops; number++) {
        world.startFamily(
            1,
            _ -> {
              started[0]++;
              world.machine.compute(1000 * MILLI);
              return Then.EXIT;
            });
      }
      world.run(150 * MILLI);
      assertThat(started[0]).as("at once").isLessThanOrEqualTo(3 * world.loops + 1);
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
        assertThat(world.relief.longRunnersWaiting()).isZero();
        world.machine.pauseJvm(3 * MILLI + world.machine.random.nextLong(10 * MILLI));
        world.run(13 * MILLI);
      }
      assertThat(world.reliefs()).as("reliefs").isZero();
      assertThat(world.longRunnerSlices).as("slices of demoted threads").isZero();
    }
  };

  /** Starts a server, and counts its requests: those with the usual time slice, then the short. */
  private static int[] countByTimeSlice(World world) {
    int[] requests = new int[2];
    Workloads.server(
        world,
        4,
        2_000,
        () -> {
          requests[world.machine.timeSliceNanos() == Tuning.SHORT_TIME_SLICE_NANOS ? 1 : 0]++;
          return 10 * MICRO;
        });
    return requests;
  }

  private static void assertBatchStaysSmall(World world, boolean waitsFirst) {
    Runnable work = () -> world.machine.compute(20 * MILLI);
    Batch batch = Workloads.batch(world, 12 * world.loops, 0, waitsFirst, work);
    world.run(300 * MILLI);
    assertThat(batch.finished).isEqualTo(12 * world.loops);
    assertThat(batch.peakAtOnce).as("at once").isEqualTo(world.loops);
  }
}
