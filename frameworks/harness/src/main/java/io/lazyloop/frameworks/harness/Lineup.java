package io.lazyloop.frameworks.harness;

import static java.util.Objects.requireNonNull;

import io.lazyloop.testkit.ChildJvm;
import io.lazyloop.testkit.OtherJdk;
import io.lazyloop.testkit.Pinning;
import java.io.IOException;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The peers of a measurement, and how their servers are started.
 *
 * @param jvmOptions what every peer's JVM gets
 * @param pinning what gives the servers one CPU, if they are to have only one
 */
record Lineup(
    Scenario scenario,
    List<String> peers,
    List<String> jvmOptions,
    @Nullable OtherJdk otherJdk,
    @Nullable Pinning pinning) {
  Lineup {
    scenario.application.requireBuilt();
    Peers.requireDistinct(peers);
    for (String peer : peers) {
      Peers.requireJdk(peer, otherJdk);
    }
    if (peers.contains(Peers.PLATFORM) && !scenario.application.canUsePlatformThreads()) {
      throw new IllegalArgumentException(scenario + " has no form with platform threads");
    }
  }

  /** Starts a peer's server with the options that {@link Scenario#prepare} gave. */
  Server start(Rig rig, String peer, List<String> prepared)
      throws IOException, InterruptedException {
    ChildJvm jvm =
        new ChildJvm()
            // A compiler's thread that ended would take its CPU time out of the count.
            .flags("-XX:-UseDynamicNumberOfCompilerThreads")
            .flags(prepared)
            .flags(jvmOptions)
            .flags(Peers.jvmOptions(rig, peer));
    if (Peers.needsOtherJdk(peer)) {
      jvm.home(requireNonNull(otherJdk).home());
    }
    return scenario.application.start(
        rig, peer, jvm, pinning == null ? UnaryOperator.identity() : pinning::place);
  }
}
