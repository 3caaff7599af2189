package io.lazyloop.internal.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Every scenario on 1 to 256 loops. {@code -Dsimulation.seed=N} replays a failure or tries another
 * seed, and {@code -Dsimulation.seeds=N} tries that many in a row.
 */
class PromisesTest {
  private static final long FIRST_SEED = Long.getLong("simulation.seed", 1);
  private static final int SEEDS = Integer.getInteger("simulation.seeds", 1);

  static Stream<Arguments> runs() {
    return Scenario.all()
        .flatMap(
            scenario ->
                IntStream.of(1, 2, 8, 64, 256)
                    .boxed()
                    .flatMap(
                        loops ->
                            LongStream.range(FIRST_SEED, FIRST_SEED + SEEDS)
                                .mapToObj(seed -> Arguments.of(scenario, loops, seed))));
  }

  @ParameterizedTest
  @MethodSource("runs")
  void thePromisesHold(Scenario scenario, int loops, long seed) {
    try {
      scenario.check(new World(loops, seed));
    } catch (AssertionError broken) {
      throw new AssertionError(
          scenario + " on " + loops + " loops, seed " + seed + ": " + broken.getMessage(), broken);
    }
  }

  @Test
  void aRunDependsOnItsSeedAlone() {
    assertThat(outcome(7)).isEqualTo(outcome(7)).isNotEqualTo(outcome(8));
  }

  private static List<Long> outcome(long seed) {
    World world = new World(8, seed);
    Workloads.server(world, 0.4, 300 * World.MICRO);
    Workloads.batch(world, 20, false, () -> world.machine.compute(5 * World.MILLI));
    world.run(50 * World.MILLI);
    return List.of(
        world.machine.wakeUps, world.machine.idleCoreNanos(), world.latencies.percentile(99));
  }

  @Test
  void aRequestCostsLessThanOneWakeUpOnAnyNumberOfLoops() {
    assertThat(IntStream.of(8, 64, 256).mapToDouble(PromisesTest::wakeUpsPerRequest))
        .allMatch(wakeUps -> wakeUps < 0.8);
  }

  private static double wakeUpsPerRequest(int loops) {
    World world = new World(loops, FIRST_SEED);
    Workloads.server(world, 0.3, 60 * World.MICRO);
    world.measure(20 * World.MILLI);
    return world.wakeUpsPerRequest();
  }

  /** With no spare to be had, the loops run a batch themselves, and serve a blocked one. */
  @Test
  void withAsManyCarriersAsLoopsNothingIsStranded() {
    World world = new World(2, 2, FIRST_SEED);
    Workloads.server(world, 16, 2_000, () -> 10 * World.MICRO);
    world.run(20 * World.MILLI);
    Workloads.batch(world, 1, false, () -> world.block(1_000));
    Workloads.Batch batch =
        Workloads.batch(world, 10, false, () -> world.machine.compute(5 * World.MILLI));
    world.warmUp(100 * World.MILLI);
    world.run(100 * World.MILLI);
    assertThat(batch.finished).isEqualTo(10);
    assertThat(world.latencies.count()).isGreaterThan(150);
    assertThat(world.latencies.percentile(99)).isLessThan(300);
    assertThat(world.machine.peakCarriers).isEqualTo(2);
  }
}
