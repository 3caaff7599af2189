package io.lazyloop.samples.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import io.lazyloop.testkit.ChildJvm;
import io.lazyloop.testkit.Outcome;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class MetricsIT {
  private static String run(String agentOptions) throws Exception {
    Outcome sample =
        ChildJvm.shortLived()
            .agent(Path.of("../agent/target/lazyloop.jar"), agentOptions)
            .jar(Path.of("target/samples.jar"), "metrics")
            .run();
    assertThat(sample.status()).as(sample.output()).isZero();
    return sample.output();
  }

  @Test
  void printsMetersForLoopsLanesAndPools() throws Exception {
    assertThat(run("strict=true"))
        .containsPattern("lazyloop.loop.polls.*loop='0'.*count=[1-9]")
        .containsPattern("lazyloop.runtime.delays.*le='\\+Inf'.*count=[1-9]")
        .containsPattern("lazyloop.runtime.failures.*backend='\\w+'.*count=0")
        .containsPattern("lazyloop.lane.completed.*lane='orders'.*count=(9\\d|100)\\.0")
        .containsPattern("lazyloop.pool.succeeded.*pool='primes'.*count=(9\\d|100)\\.0");
  }

  @Test
  void withoutTheAgentOnlyTheLoopsAreMissing() throws Exception {
    assertThat(run("enabled=false"))
        .contains("lazyloop.lane.completed", "lazyloop.pool.succeeded")
        .doesNotContain("lazyloop.loop");
  }
}
