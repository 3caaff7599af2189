package io.lazyloop.internal.simulation;

import static io.lazyloop.internal.simulation.World.MICRO;
import static io.lazyloop.internal.simulation.World.MILLI;
import static org.assertj.core.api.Assertions.assertThat;

import io.lazyloop.internal.simulation.SimulatedThread.Then;
import java.util.ArrayList;
import java.util.List;

/** Promise 1: no core idles while work waits. */
enum IdleCoreScenario implements Scenario {
  LIGHT_SERVER {
    @Override
    public void check(World world) {
      Workloads.server(world, 0.1, 20 * MICRO);
      world.run(40 * MILLI); // The connections begin on a few loops.
      assertServes(world, 40 * MILLI);
      assertThat(world.wakeUpsPerRequest()).as("wake-ups a request").isLessThan(1.1);
    }
  },

  BUSY_SERVER {
    @Override
    public void check(World world) {
      Workloads.server(world, 0.5, 100 * MICRO);
      assertServes(world, 40 * MILLI);
      assertThat(world.wakeUpsPerRequest()).as("wake-ups a request").isLessThan(1.5);
    }
  },

  FULL_SERVER {
    @Override
    public void check(World world) {
      Workloads.server(world, 0.9, 100 * MICRO);
      assertServes(world, 40 * MILLI);
      assertThat(world.wakeUpsPerRequest()).as("wake-ups a request").isLessThan(0.5);
    }
  },

  /** No thread's history tells which request will be the slow one. */
  SERVER_WITH_RARE_SLOW_REQUESTS {
    @Override
    public void check(World world) {
      Workloads.server(
          world,
          16 * world.loops,
          world.loops * 5_000,
          () -> world.machine.random.nextInt(25) == 0 ? MILLI : 10 * MICRO);
      assertServes(world, 60 * MILLI);
    }
  },

  FAN_OUT {
    @Override
    public void check(World world) {
      Workloads.fanOut(world, world.loops, 200 * MICRO);
      world.measure(20 * MILLI);
      assertNoCoreIdles(world);
      // Each doubling of the helpers takes one wake-up.
      int doublings = Integer.numberOfTrailingZeros(world.loops);
      assertThat(world.latencies.percentile(50)).as("a round").isLessThan(210 + 35L * doublings);
    }
  },

  PIPELINE {
    @Override
    public void check(World world) {
      int stages = Math.clamp(world.loops, 2, 8);
      Workloads.pipeline(world, stages, 50 * MICRO);
      world.measure(30 * MILLI);
      long microsAnItem = 30_000 / world.latencies.count();
      assertThat(microsAnItem).as("µs an item").isLessThan(world.loops == 1 ? 105 : 72);
    }
  },

  BURSTS_FROM_PLATFORM_THREADS {
    @Override
    public void check(World world) {
      Workloads.bursts(world, Math.ceilDiv(world.loops, 4), 8, 100 * MICRO);
      world.measure(40 * MILLI);
      assertNoCoreIdles(world);
    }
  },

  /** The JDK's queues spin for their partner, unless the loop says that it needs the carrier. */
  SPINNING_FOR_A_PARTNER {
    @Override
    public void check(World world) {
      assertThat(mustPark(world, 1, 100 * MICRO)).containsOnly(world.loops == 1);
      assertThat(mustPark(world, 2, 100 * MICRO)).as("two partners").containsOnly(true);
      assertThat(mustPark(world, 1, 0)).as("no helper is called").containsOnly(true);
    }

    // What the loop says to a thread that has started partners and then goes on for so long.
    private List<Boolean> mustPark(World world, int partners, long goesOnNanos) {
      List<Boolean> answers = new ArrayList<>();
      world.startFamily(
          1,
          thread -> {
            if (thread.slices > 40) {
              return Then.EXIT;
            }
            for (int partner = 0; partner < partners; partner++) {
              world.start(_ -> Then.EXIT);
            }
            if (thread.slices > 30) {
              answers.add(world.machine.currentCarrier().loop().needsItsCarrier());
            }
            world.machine.compute(goesOnNanos);
            return thread.sleep(MILLI);
          });
      world.run(60 * MILLI);
      return answers;
    }
  },

  /** Two loops that mostly sleep cost more than one. */
  DESCRIPTORS_GATHER_WHEN_QUIET {
    @Override
    public void check(World world) {
      long[] work = {200 * MICRO};
      List<SimulatedSocket> sockets = Workloads.server(world, 32, 8_000, () -> work[0]);
      world.run(100 * MILLI);
      assertThat(world.loops == 1 || sockets.stream().anyMatch(s -> s.home() > 0)).isTrue();
      work[0] = 10 * MICRO;
      world.run(300 * MILLI);
      assertThat(sockets).allMatch(socket -> socket.home() == 0);
    }
  },

  /** A helper would only take a core from another process; but once that has gone, it helps. */
  BESIDE_OTHER_PROCESSES {
    @Override
    public void check(World world) {
      int left = Math.min(Math.ceilDiv(world.loops, 2), 4);
      world.machine.cores = left;
      List<SimulatedSocket> sockets =
          Workloads.server(world, 16 * left, 0.7 * left * 1e9 / (60 * MICRO), () -> 60 * MICRO);
      world.run(250 * MILLI);
      world.measure(50 * MILLI);
      assertThat(sockets).allMatch(socket -> socket.home() < left);
      assertThat(world.wakeUpsPerRequest())
          .as("wake-ups a request")
          .isLessThan(left == 1 ? 0.4 : 0.9);
      assertThat(world.latencies.percentile(99)).as("p99").isLessThan(3_000);
      assertNoCoreIdles(world);
      world.machine.cores = world.loops;
      world.run(200 * MILLI);
      assertServes(world, 40 * MILLI);
    }
  },

  UNFAIR_LOCK_BESIDE_OTHER_PROCESSES {
    @Override
    public void check(World world) {
      world.machine.cores = 1;
      int[] turns = Workloads.unfairLock(world, 100 * MICRO);
      world.run(250 * MILLI);
      int[] before = turns.clone();
      world.run(100 * MILLI);
      int fewest = Math.min(turns[0] - before[0], turns[1] - before[1]);
      assertThat(world.loops == 1 || fewest > 20).as("turns: %d", fewest).isTrue();
    }
  };

  private static void assertNoCoreIdles(World world) {
    assertThat(world.waitsBesideIdleCore.percentile(90)).as("p90 wait").isLessThanOrEqualTo(150);
    assertThat(world.waitsBesideIdleCore.percentile(99)).as("p99 wait").isLessThanOrEqualTo(300);
  }

  private static void assertServes(World world, long nanos) {
    world.measure(nanos);
    assertNoCoreIdles(world);
    assertThat(world.movesPerRequest()).as("moves of a descriptor a request").isLessThan(0.02);
  }
}
