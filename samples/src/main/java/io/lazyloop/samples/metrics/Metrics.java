package io.lazyloop.samples.metrics;

import io.lazyloop.Lane;
import io.lazyloop.OffloadPool;
import io.lazyloop.metrics.LazyloopMetrics;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;

/** Gives a lane and a pool some work, and prints what Micrometer would export. */
@Command(name = "metrics", description = "Prints lazyloop's counters as Micrometer meters.")
public final class Metrics implements Callable<Integer> {
  private static final int TASKS = 100;

  @Override
  public Integer call() throws Exception {
    try (OffloadPool pool = OffloadPool.io("primes").workers(2).build();
        Lane lane = Lane.builder("orders").limit(2).queueCapacity(TASKS).build()) {
      List<Callable<BigInteger>> orders = new ArrayList<>();
      for (int order = 0; order < TASKS; order++) {
        BigInteger from = BigInteger.ONE.shiftLeft(order);
        orders.add(() -> pool.callUninterruptibly(from::nextProbablePrime));
      }
      for (var done : lane.invokeAll(orders)) {
        done.get();
      }

      SimpleMeterRegistry registry = new SimpleMeterRegistry();
      new LazyloopMetrics().bindTo(registry);
      System.out.println(registry.getMetersAsString());
    }
    return 0;
  }
}
