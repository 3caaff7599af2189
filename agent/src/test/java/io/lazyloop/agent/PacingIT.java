package io.lazyloop.agent;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** A long period makes a slow load count as a busy one. */
@EnabledOnOs(OS.LINUX)
class PacingIT {
  private static String echo(String option, int rounds) throws Exception {
    return Launch.withAgent("strict=true,loops=1,stall=10s" + option)
        .run(PacedEcho.class.getName(), Integer.toString(rounds))
        .quietly();
  }

  @Test
  void aLoopWithManyActiveConnectionsPausesAndAnswersThemAll() throws Exception {
    assertThat(echo(",pacing=10ms", Integer.MAX_VALUE)).isEqualTo("paused");
  }

  @Test
  void byDefaultItNeverPauses() throws Exception {
    assertThat(echo("", 10)).isEqualTo("never paused");
  }

  /** Sampling seldom catches a short pause, so the test above could miss a changed default. */
  @Test
  void itIsOffByDefault() throws Exception {
    assertThat(Launch.withAgent("log-start=true").probe("loops").line()).contains(" pacing=off ");
  }
}
