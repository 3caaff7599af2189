package io.lazyloop.internal.simulation;

import io.lazyloop.internal.loop.Settings;
import io.lazyloop.internal.relief.ReliefService;
import io.lazyloop.internal.simulation.SimulatedThread.Then;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The real scheduler, with its default options, on a simulated machine of one core a loop. */
final class World {
  static final long MICRO = 1_000;
  static final long MILLI = 1_000_000;

  /** The default of the option {@code stall}. */
  private static final long DEFAULT_STALL = 2 * MILLI;

  final int loops;
  final SimulatedMachine machine;
  final ReliefService relief;

  /** For each slice, how long its thread had been ready while a loop slept and a core was free. */
  final Samples waitsBesideIdleCore = new Samples();

  /** What the workload times: its requests, its rounds or its items. */
  final Samples latencies = new Samples();

  long descriptorMoves;
  long slicesThatNeededCore;

  World(int loops, long seed) {
    this(loops, Settings.defaultMaxCarriers(loops), seed);
  }

  World(int loops, int maxCarriers, long seed) {
    this.loops = loops;
    machine = new SimulatedMachine(loops, seed);
    relief =
        new ReliefService(
            new Settings(loops, maxCarriers, DEFAULT_STALL, Settings.DEFAULT_QUEUE_CAPACITY),
            machine,
            Stream.generate(() -> new SimulatedPoller(machine)).limit(loops).toList());
    relief.start();
    run(MILLI);
  }

  SimulatedThread start(Function<SimulatedThread, Then> body) {
    SimulatedThread thread = new SimulatedThread(this, body);
    thread.submit();
    return thread;
  }

  /** Starts threads from a platform thread of their own, which makes them one family. */
  void startFamily(int count, Function<SimulatedThread, Then> body) {
    machine.startPlatformThread(
        () -> {
          for (int i = 0; i < count; i++) {
            machine.spend(Costs.MOUNT);
            start(body);
          }
        });
  }

  /** The calling thread keeps its carrier, and no core, for so many milliseconds. */
  void block(long millis) {
    machine.pause(millis * MILLI);
  }

  void run(long nanos) {
    machine.runFor(nanos);
    Throwable failure = relief.incidents.takeFailure();
    if (failure != null) {
      throw new IllegalStateException("the scheduler failed", failure);
    }
  }

  /** Runs, and then forgets what was measured. */
  void warmUp(long nanos) {
    run(nanos);
    waitsBesideIdleCore.clear();
    latencies.clear();
    descriptorMoves = 0;
    machine.wakeUps = 0;
  }

  /** Warms up for so long, and then runs for as long again. */
  void measure(long nanos) {
    warmUp(nanos);
    run(nanos);
  }

  double wakeUpsPerRequest() {
    return (double) machine.wakeUps / latencies.count();
  }

  double movesPerRequest() {
    return (double) descriptorMoves / latencies.count();
  }

  long reliefs() {
    return IntStream.range(0, loops)
        .mapToLong(index -> relief.scheduler.loop(index).counters.reliefs)
        .sum();
  }
}
