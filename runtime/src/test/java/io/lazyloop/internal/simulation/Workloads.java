package io.lazyloop.internal.simulation;

import io.lazyloop.internal.simulation.SimulatedThread.Then;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Programs for the simulated machine. Each runs for ever, and adds to the world's latencies. */
final class Workloads {
  private Workloads() {}

  /** A thread for each connection, and requests that arrive at random on any of them. */
  static List<SimulatedSocket> server(
      World world, int connections, double perSecond, LongSupplier work) {
    List<SimulatedSocket> sockets =
        Stream.generate(() -> new SimulatedSocket(world)).limit(connections).toList();
    world.machine.startPlatformThread(
        () -> {
          for (SimulatedSocket socket : sockets) {
            world.machine.spend(Costs.MOUNT);
            world.start(thread -> serve(world, thread, socket, work));
          }
          arrive(
              world, () -> sockets.get(world.machine.random.nextInt(connections)), 1e9 / perSecond);
        });
    return sockets;
  }

  /** A platform thread starts a thread for each request, which is told when that arrived. */
  static void serverOfAThreadPerRequest(World world, double perSecond, LongConsumer handler) {
    world.machine.startPlatformThread(
        () -> {
          for (long due = world.machine.now(); true; ) {
            due += (long) (world.machine.random.nextExponential() * 1e9 / perSecond);
            if (due > world.machine.now()) {
              world.machine.pause(due - world.machine.now());
            }
            long arrived = due;
            world.start(
                _ -> {
                  handler.accept(arrived);
                  return Then.EXIT;
                });
          }
        });
  }

  private static Then serve(
      World world, SimulatedThread thread, SimulatedSocket socket, LongSupplier work) {
    for (Long arrived; (arrived = socket.read(thread)) != null; ) {
      world.machine.compute(work.getAsLong());
      world.latencies.add(world.machine.now() - arrived);
    }
    return Then.PARK;
  }

  private static void arrive(World world, Supplier<SimulatedSocket> sockets, double gapNanos) {
    SimulatedMachine machine = world.machine;
    machine.at(
        machine.now() + (long) (machine.random.nextExponential() * gapNanos),
        () -> {
          sockets.get().receive();
          arrive(world, sockets, gapNanos);
        });
  }

  /** A server whose requests of one length would keep this share of the cores busy. */
  static List<SimulatedSocket> server(World world, double load, long workNanos) {
    return server(world, 16 * world.loops, load * world.loops * 1e9 / workNanos, () -> workNanos);
  }

  /** A thread forks tasks, joins them, and rests for a moment. */
  static void fanOut(World world, int tasks, long workNanos) {
    long[] began = {0};
    int[] left = {0};
    world.start(
        parent -> {
          if (began[0] != 0) {
            world.latencies.add(world.machine.now() - began[0]);
            began[0] = 0;
            return parent.sleep(World.MILLI);
          }
          began[0] = world.machine.now();
          left[0] = tasks;
          for (int i = 0; i < tasks; i++) {
            world.machine.spend(Costs.MOUNT);
            world.start(
                _ -> {
                  world.machine.compute(workNanos);
                  if (--left[0] == 0) {
                    parent.unpark();
                  }
                  return Then.EXIT;
                });
          }
          return Then.PARK;
        });
  }

  /** Stages that compute about so long on each item, joined by queues of two. It times the last. */
  static void pipeline(World world, int stages, long workNanos) {
    int[] queued = new int[stages];
    boolean[] holdsItem = new boolean[stages];
    long[] lastItem = {world.machine.now()};
    List<SimulatedThread> threads = new ArrayList<>();
    for (int number = 0; number < stages; number++) {
      int stage = number;
      threads.add(
          world.start(
              _ -> {
                while (true) {
                  if (!holdsItem[stage]) {
                    if (stage > 0 && queued[stage] == 0) {
                      return Then.PARK;
                    }
                    if (stage > 0 && queued[stage]-- == 2) {
                      threads.get(stage - 1).unpark();
                    }
                    world.machine.compute(workNanos / 2 + world.machine.random.nextLong(workNanos));
                  }
                  holdsItem[stage] = stage < stages - 1 && queued[stage + 1] == 2;
                  if (holdsItem[stage]) {
                    return Then.PARK;
                  } else if (stage == stages - 1) {
                    world.latencies.add(world.machine.now() - lastItem[0]);
                    lastItem[0] = world.machine.now();
                  } else if (queued[stage + 1]++ == 0) {
                    threads.get(stage + 1).unpark();
                  }
                }
              }));
    }
  }

  /** Two threads hold an unfair lock across a sleep, and compute between. Returns their turns. */
  static int[] unfairLock(World world, long betweenNanos) {
    int[] turns = new int[2];
    int[] owner = {-1};
    boolean[] waits = new boolean[2];
    List<SimulatedThread> threads = new ArrayList<>();
    for (int number = 0; number < 2; number++) {
      int own = number;
      threads.add(
          world.start(
              thread -> {
                if (owner[0] == own) {
                  owner[0] = -1;
                  turns[own]++;
                  if (waits[1 - own]) {
                    waits[1 - own] = false;
                    threads.get(1 - own).unpark();
                  }
                  world.machine.compute(betweenNanos);
                }
                waits[own] = owner[0] >= 0;
                owner[0] = waits[own] ? owner[0] : own;
                return waits[own] ? Then.PARK : thread.sleep(World.MILLI);
              }));
    }
    return turns;
  }

  /** Two threads that only wake each other. Returns one of them. */
  static SimulatedThread pingPong(World world) {
    List<SimulatedThread> pair = new ArrayList<>();
    for (int number = 0; number < 2; number++) {
      int other = 1 - number;
      pair.add(
          world.start(
              _ -> {
                world.machine.compute(5 * World.MICRO);
                pair.get(other).unpark();
                return Then.PARK;
              }));
    }
    return pair.getFirst();
  }

  /** What a batch of tasks has done. */
  static final class Batch {
    int started;
    int finished;
    int peakAtOnce;
  }

  /** One platform thread starts tasks that each do the same work. */
  static Batch batch(World world, int tasks, boolean waitsFirst, Runnable work) {
    Batch batch = new Batch();
    world.startFamily(
        tasks,
        thread -> {
          if (waitsFirst && thread.slices == 1) {
            return thread.sleep(World.MILLI);
          }
          batch.peakAtOnce = Math.max(batch.peakAtOnce, ++batch.started - batch.finished);
          work.run();
          batch.finished++;
          return Then.EXIT;
        });
    return batch;
  }

  /** Tasks that compute, and then pass a fair lock that is taken at first. */
  static Batch batchWithFairLock(World world, int tasks, long workNanos) {
    Batch batch = new Batch();
    Queue<SimulatedThread> line = new ArrayDeque<>();
    line.add(
        world.start(thread -> thread.slices == 1 ? thread.sleep(3 * workNanos) : passOn(line)));
    world.startFamily(
        tasks,
        thread -> {
          if (thread.slices == 1) {
            batch.peakAtOnce = Math.max(batch.peakAtOnce, ++batch.started - batch.finished);
            world.machine.compute(workNanos);
            line.add(thread);
            if (line.size() > 1) {
              return Then.PARK;
            }
          }
          batch.finished++;
          return passOn(line);
        });
    return batch;
  }

  private static Then passOn(Queue<SimulatedThread> line) {
    line.remove();
    if (!line.isEmpty()) {
      line.element().unpark();
    }
    return Then.EXIT;
  }

  /** Platform threads each start a burst of tasks every few milliseconds. */
  static void bursts(World world, int submitters, int tasks, long workNanos) {
    for (int number = 0; number < submitters; number++) {
      world.machine.startPlatformThread(
          () -> {
            while (true) {
              world.machine.pause(World.MILLI + world.machine.random.nextLong(4 * World.MILLI));
              for (int i = 0; i < tasks; i++) {
                long submitted = world.machine.nanoTime();
                world.machine.spend(Costs.MOUNT);
                world.start(
                    _ -> {
                      world.machine.compute(workNanos);
                      world.latencies.add(world.machine.now() - submitted);
                      return Then.EXIT;
                    });
              }
            }
          });
    }
  }
}
