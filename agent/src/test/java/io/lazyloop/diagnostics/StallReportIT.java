package io.lazyloop.diagnostics;

import static io.lazyloop.diagnostics.Commands.agent;
import static org.assertj.core.api.Assertions.assertThat;

import io.lazyloop.testkit.ChildProcess;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

class StallReportIT {
  private static final String REPORT = "has kept its carrier for";
  private static final String SOON = agent("stall-report=300ms");

  private static String outputOf(String scenario, String... flags) throws Exception {
    try (ChildProcess jvm = Commands.scenario(scenario, flags)) {
      return jvm.finish().succeeded();
    }
  }

  @Test
  void aComputingThreadIsReportedOnceWithItsStackEvenWithoutLoggingOrJmx() throws Exception {
    assertThat(outputOf("computing", SOON, "--limit-modules=java.base,java.instrument"))
        .containsOnlyOnce(REPORT)
        .containsPattern("\"odd name\" has kept its carrier for \\d{3,} ms, computing")
        .contains("\tat io.lazyloop.diagnostics.Scenarios.compute(");
  }

  @Test
  void aBlockedThreadIsReported() throws Exception {
    // On the other backends a read of standard input frees its carrier.
    assertThat(outputOf("blocked", SOON, "-Dlazyloop.backend=jdk"))
        .containsOnlyOnce(REPORT)
        .contains("ms, blocked", "FileInputStream.read");
  }

  @Test
  @EnabledOnOs(OS.LINUX) // Elsewhere a thread that waits for a CPU looks blocked too.
  void aThreadThatWaitsForTheCollectorIsNotBlocked() throws Exception {
    String sites = outputOf("collected", agent(""), "-Xmx64m");

    // On a busy machine the collector itself may wait for a CPU through several samples.
    assertThat(3 * stalls(sites, "blocked")).as(sites).isLessThan(stalls(sites, "computing"));
  }

  private static int stalls(String sites, String kind) {
    return Pattern.compile("(\\d+) " + kind + " \\S+Collected.allocate\\(")
        .matcher(sites)
        .results()
        .mapToInt(site -> Integer.parseInt(site.group(1)))
        .sum();
  }

  @Test
  void manyPinnedThreadsGiveOneReportAndLeaveNoThreadTicking() throws Exception {
    assertThat(outputOf("pinned", SOON))
        .containsOnlyOnce(REPORT)
        .contains("ms, pinned", "Scenarios$Pin.loadClass");
  }

  @Test
  @EnabledOnOs(OS.LINUX) // Elsewhere a thread that waits for a CPU looks blocked too.
  void byDefaultComputingIsNoCauseForAWarning() throws Exception {
    assertThat(outputOf("longComputation", agent("")))
        .containsOnlyOnce(REPORT)
        .contains("\"stuck\"");
  }

  @Test
  void byDefaultWaitingForInputIsNoCauseForAWarning() throws Exception {
    assertThat(outputOf("longPrompt", agent(""), "-Dlazyloop.backend=jdk"))
        .containsOnlyOnce(REPORT)
        .contains("\"stuck\"");
  }

  @Test
  void reportsCanBeSwitchedOff() throws Exception {
    assertThat(outputOf("computing", agent("stall-report=off"))).isEmpty();
  }

  @Test
  void aReportLeavesLoggingJmxAndJfrToTheApplication() throws Exception {
    assertThat(outputOf("untouched", SOON, "-Xlog:class+load"))
        .contains(REPORT, "Manager is in charge")
        .doesNotContain(
            "LogManager is in charge",
            " javax.management.MBeanServerFactory ",
            " jdk.jfr.FlightRecorder ");
  }
}
