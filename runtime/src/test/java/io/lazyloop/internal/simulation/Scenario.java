package io.lazyloop.internal.simulation;

import static io.lazyloop.internal.simulation.World.MICRO;
import static io.lazyloop.internal.simulation.World.MILLI;
import static org.assertj.core.api.Assertions.assertThat;

import io.lazyloop.internal.policy.Tuning;
import io.lazyloop.internal.simulation.SimulatedThread.Then;
import io.lazyloop.internal.simulation.Workloads.Batch;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A workload, and what the promises say about it on any number of loops. */
enum Scenario {
  // 1. No core idles while work waits.

  LIGHT_SERVER {
    @Override
    void check(World world) {
      Workloads.server(world, 0.1, 20 * MICRO);
      world.run(40 * MILLI); // The connections begin on a few loops.
      assertServes(world, 40 * MILLI);
      assertThat(world.wakeUpsPerRequest()).as("wake-ups a request").isLessThan(1.1);
    }
  },

  BUSY_SERVER {
    @Override
    void check(World world) {
      Workloads.server(world, 0.5, 100 * MICRO);
      assertServes(world, 40 * MILLI);
      assertThat(world.wakeUpsPerRequest()).as("wake-ups a request").isLessThan(1.5);
    }
  },

  FULL_SERVER {
    @Override
    void check(World world) {
      Workloads.server(world, 0.9, 100 * MICRO);
      assertServes(world, 40 * MILLI);
      assertThat(world.wakeUpsPerRequest()).as("wake-ups a request").isLessThan(0.5);
    }
  },

  /** No thread's history tells which request will be the slow one. */
  SERVER_WITH_RARE_SLOW_REQUESTS {
    @Override
    void check(World world) {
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
    void check(World world) {
      Workloads.fanOut(world, world.loops, 200 * MICRO);
      measure(world, 20 * MILLI);
      assertNoCoreIdles(world);
      // Each doubling of the helpers takes one wake-up.
      int doublings = Integer.numberOfTrailingZeros(world.loops);
      assertThat(world.latencies.percentile(50)).as("a round").isLessThan(210 + 35L * doublings);
    }
  },

  PIPELINE {
    @Override
    void check(World world) {
      int stages = Math.clamp(world.loops, 2, 8);
      Workloads.pipeline(world, stages, 50 * MICRO);
      measure(world, 30 * MILLI);
      long microsAnItem = 30_000 / world.latencies.count();
      assertThat(microsAnItem).as("µs an item").isLessThan(world.loops == 1 ? 105 : 72);
    }
  },

  BURSTS_FROM_PLATFORM_THREADS {
    @Override
    void check(World world) {
      Workloads.bursts(world, Math.ceilDiv(world.loops, 4), 8, 100 * MICRO);
      measure(world, 40 * MILLI);
      assertNoCoreIdles(world);
    }
  },

  /** Two loops that mostly sleep cost more than one. */
  DESCRIPTORS_GATHER_WHEN_QUIET {
    @Override
    void check(World world) {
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
    void check(World world) {
      int left = Math.min(Math.ceilDiv(world.loops, 2), 4);
      world.machine.cores = left;
      List<SimulatedSocket> sockets =
          Workloads.server(world, 16 * left, 0.7 * left * 1e9 / (60 * MICRO), () -> 60 * MICRO);
      world.run(250 * MILLI);
      measure(world, 50 * MILLI);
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
    void check(World world) {
      world.machine.cores = 1;
      int[] turns = Workloads.unfairLock(world, 100 * MICRO);
      world.run(250 * MILLI);
      int[] before = turns.clone();
      world.run(100 * MILLI);
      int fewest = Math.min(turns[0] - before[0], turns[1] - before[1]);
      assertThat(world.loops == 1 || fewest > 20).as("turns: %d", fewest).isTrue();
    }
  },

  // 2. A thread runs until it waits.

  /** Each request ends in a few sends, which must not put it behind those that came later. */
  ANSWERS_AFTER_COMPUTING {
    @Override
    void check(World world) {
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
    void check(World world) {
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
  },

  // 3. Relief keeps the loops answering, and does not multiply the work in progress.

  /** It does not matter on whose loop a request arrives while all of them compute. */
  LONG_REQUESTS_IN_ORDER_OF_ARRIVAL {
    @Override
    void check(World world) {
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
    void check(World world) {
      SimulatedMachine machine = world.machine;
      int[] requests = new int[2];
      Workloads.server(
          world,
          4,
          2_000,
          () -> {
            requests[machine.timeSliceNanos() == Tuning.SHORT_TIME_SLICE_NANOS ? 1 : 0]++;
            return 10 * MICRO;
          });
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

  SERVER_BESIDE_HOGS {
    @Override
    void check(World world) {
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
    void check(World world) {
      assertBatchStaysSmall(world, false);
    }
  },

  COMPUTING_BATCH_THAT_WAITS_FIRST {
    @Override
    void check(World world) {
      assertBatchStaysSmall(world, true);
    }
  },

  /** A task that is handed a fair lock must not wait with it behind the rest of its batch. */
  COMPUTING_BATCH_WITH_A_FAIR_LOCK {
    @Override
    void check(World world) {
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
    void check(World world) {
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
    void check(World world) {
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
    void check(World world) {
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
    void check(World world) {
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
    void check(World world) {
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
    void check(World world) {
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
  },

  // 4. Resources are bounded as on stock.

  BLOCKED_CALLS {
    @Override
    void check(World world) {
      int limit = world.relief.scheduler.settings().maxCarriers();
      Workloads.server(world, 8, 1_000, () -> 10 * MICRO);
      Batch few = Workloads.batch(world, world.loops + 2, 0, false, () -> world.block(2_000));
      world.warmUp(30 * MILLI + world.loops * 200L * MICRO);
      world.run(50 * MILLI);
      assertThat(few.started).isEqualTo(world.loops + 2);
      assertThat(world.latencies.percentile(99)).as("p99 beside them").isLessThan(200);

      Batch flood = Workloads.batch(world, 2 * limit, 0, false, () -> world.block(1_000));
      world.run(1_000 * MILLI);
      assertThat(world.machine.peakCarriers).isEqualTo(limit);
      assertThat(world.relief.incidents.takeBlockedAtLimit()).isNotNull();
      world.run(12_000 * MILLI);
      assertThat(flood.finished).isEqualTo(2 * limit);
      assertThat(world.machine.carriers()).as("after the spares retire").isEqualTo(world.loops);
    }
  },

  // 5. Nobody starves.

  UNFAIR_LOCK {
    @Override
    void check(World world) {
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
    void check(World world) {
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
    void check(World world) {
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
    void check(World world) {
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
  };

  abstract void check(World world);

  static void measure(World world, long nanos) {
    world.warmUp(nanos);
    world.run(nanos);
  }

  static void assertNoCoreIdles(World world) {
    assertThat(world.waitsBesideIdleCore.percentile(90)).as("p90 wait").isLessThanOrEqualTo(150);
    assertThat(world.waitsBesideIdleCore.percentile(99)).as("p99 wait").isLessThanOrEqualTo(300);
  }

  static void assertServes(World world, long nanos) {
    measure(world, nanos);
    assertNoCoreIdles(world);
    assertThat(world.movesPerRequest()).as("moves of a descriptor a request").isLessThan(0.02);
  }

  static void assertBatchStaysSmall(World world, boolean waitsFirst) {
    Runnable work = () -> world.machine.compute(20 * MILLI);
    Batch batch = Workloads.batch(world, 12 * world.loops, 0, waitsFirst, work);
    world.run(300 * MILLI);
    assertThat(batch.finished).isEqualTo(12 * world.loops);
    assertThat(batch.peakAtOnce).as("at once").isEqualTo(world.loops);
  }
}
