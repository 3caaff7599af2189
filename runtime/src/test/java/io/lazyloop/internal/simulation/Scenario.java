package io.lazyloop.internal.simulation;

import java.util.Arrays;
import java.util.stream.Stream;

/** A workload, and what a promise says about it on any number of loops. */
interface Scenario {
  String name();

  void check(World world);

  static Stream<Scenario> all() {
    return Stream.<Scenario[]>of(
            IdleCoreScenario.values(),
            ReliefScenario.values(),
            ResourceScenario.values(),
            StarvationScenario.values())
        .flatMap(Arrays::stream);
  }
}
