package io.lazyloop.internal.simulation;

import static io.lazyloop.internal.simulation.World.MICRO;
import static io.lazyloop.internal.simulation.World.MILLI;

import java.util.function.Consumer;

/** Prints simulated figures. Its arguments are numbers of loops. */
final class SimulatedFigures {
  private SimulatedFigures() {}

  public static void main(String[] arguments) {
    System.out.println(
        "| Workload | Loops | p50, µs | p99, µs | p99 wait beside an idle core, µs"
            + " | Wake-ups a request | Moves a request |\n|---|---|---|---|---|---|---|");
    for (double load : new double[] {0.1, 0.5, 0.9}) {
      print(
          "Server, 40 µs requests, " + Math.round(100 * load) + "% load",
          arguments,
          world -> Workloads.server(world, load, 40 * MICRO));
    }
    print(
        "Server, 0.3 ms requests, 50% load",
        arguments, world -> Workloads.server(world, 0.5, 300 * MICRO));
    print(
        "Server, 4 ms requests, 50% load",
        arguments, world -> Workloads.server(world, 0.5, 4 * MILLI));
    print(
        "Fan-out of 1 ms tasks, one a loop",
        arguments,
        world -> Workloads.fanOut(world, world.loops, MILLI));
    print(
        "Bursts of 0.1 ms tasks from platform threads",
        arguments,
        world -> Workloads.bursts(world, Math.ceilDiv(world.loops, 8), 8, 100 * MICRO));
  }

  private static void print(String name, String[] sizes, Consumer<World> workload) {
    for (String loops : sizes) {
      World world = new World(Integer.parseInt(loops), 1);
      workload.accept(world);
      world.warmUp(100 * MILLI);
      world.run(100 * MILLI);
      System.out.printf(
          "| %s | %s | %d | %d | %d | %.2f | %.3f |%n",
          name,
          loops,
          world.latencies.percentile(50),
          world.latencies.percentile(99),
          world.waitsBesideIdleCore.percentile(99),
          world.wakeUpsPerRequest(),
          world.movesPerRequest());
    }
  }
}
