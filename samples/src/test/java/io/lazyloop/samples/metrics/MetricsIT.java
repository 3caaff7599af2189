package io.lazyloop.samples.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class MetricsIT {
  private static String run(String agentOptions, int status) throws Exception {
    Process sample =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-javaagent:../agent/target/lazyloop.jar=" + agentOptions,
                "-jar",
                "target/samples.jar",
                "metrics")
            .redirectErrorStream(true)
            .start();
    String output = sample.inputReader().readAllAsString();
    assertThat(sample.waitFor()).as(output).isEqualTo(status);
    return output;
  }

  @Test
  void printsMetersForLoopsLanesAndPools() throws Exception {
    assertThat(run("strict=true", 0))
        .containsPattern("lazyloop.loop.polls.*loop='0'.*count=[1-9]")
        .containsPattern("lazyloop.lane.completed.*lane='orders'.*count=(9\\d|100)\\.0")
        .containsPattern("lazyloop.pool.succeeded.*pool='primes'.*count=(9\\d|100)\\.0");
  }

  @Test
  void saysThatItNeedsTheAgent() throws Exception {
    assertThat(run("enabled=false", 1)).contains("-javaagent");
  }
}
