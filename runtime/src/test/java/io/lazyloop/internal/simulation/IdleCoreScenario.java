package io.lazyloop.internal.simulation;

import static io.lazyloop.internal.simulation.World.MICRO;
import static io.lazyloop.internal.simulation.World.MILLI;
import static org.assertj.core.api.Assertions.assertThat;

import io.lazyloop.internal.simulation.SimulatedThread.Then;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** No core idles while work waits. */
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

  /** A selector starts a thread for each event, and then waits. Their work is not worth a core. */
  SHORT_BURST_OF_QUICK_CHILDREN {
    @Override
    public void check(World world) {
      world.start(
          selector -> {
            for (int child = 0; child < 8; child++) {
              world.machine.compute(5 * MICRO);
              world.start(_ -> Then.EXIT);
            }
            return selector.sleep(MILLI);
          });
      world.run(10 * MILLI);
      long before = steals(world);
      world.run(20 * MILLI);
      assertThat(steals(world)).as("steals").isEqualTo(before);
    }

    private static long steals(World world) {
      return IntStream.range(0, world.loops)
          .mapToLong(index -> world.relief.scheduler.loop(index).counters.steals)
          .sum();
    }
  },

  /** As at a latch, each thread wakes the next and then computes. No single wait is long. */
  CHAIN_OF_WAKE_UPS {
    @Override
    public void check(World world) {
      int threads = 1000;
      int[] ended = {0};
      List<SimulatedThread> chain = new ArrayList<>();
      for (int index = 0; index < threads; index++) {
        int next = index + 1;
        boolean[] parked = {false};
        chain.add(
            world.start(
                _ -> {
                  if (!parked[0]) {
                    parked[0] = true;
                    return Then.PARK;
                  }
                  if (next < threads) {
                    chain.get(next).unpark();
                  }
                  world.machine.compute(15 * MICRO);
                  ended[0]++;
                  return Then.EXIT;
                }));
      }
      world.run(10 * MILLI);
      world.start(
          _ -> {
            chain.getFirst().unpark();
            return Then.EXIT;
          });
      world.run(world.loops == 1 ? 17 * MILLI : 11 * MILLI);
      assertThat(ended[0]).as("threads that have ended").isEqualTo(threads);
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
