package io.lazyloop.agent.tool;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.lazyloop.testkit.Series;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CompareFiguresTest {
  @Test
  void aSteadyGainShowsThroughTheMachinesDrift() {
    assertThat(Difference.describe(series(100, 200, 400), series(79, 160, 324)))
        .isEqualTo("-20% (-22% to -17%), lower");
    assertThat(Difference.describe(series(79, 160, 324), series(100, 200, 400)))
        .endsWith(", higher");
  }

  @Test
  void roundsThatDisagreeAreWithinTheNoise() {
    assertThat(Difference.describe(series(100, 100, 100), series(70, 99, 80)))
        .endsWith("within the noise");
    assertThat(Difference.describe(series(5, 5), series(5, 5))).endsWith("within the noise");
  }

  @Test
  void tooLittleGivesNoVerdict() {
    assertThat(Difference.describe(series(100), series(50)))
        .isEqualTo("-50%, but one round cannot show the noise");
    assertThat(Difference.describe(series(0, 1), series(1, 1))).isEqualTo("too small to compare");
  }

  @ParameterizedTest
  @CsvSource({
    "'Requests/sec:   1442.88', '     99%  173.98ms', 173.98",
    "'Requests/sec:   1442.88', '     99%  250.00us', 0.25",
    "'Requests/sec:   1442.88', '     99%    1.50s ', 1500",
    "'  Requests/sec:\t1442.88', '  99% in 0.0026 secs', 2.6",
    "'Requests per second:    1442.88 [#/sec] (mean)', '  99%      7', 7"
  })
  void readsWrkHeyAndAb(String rate, String p99, double millis) {
    var report =
        new LoadReport(
            "  Latency 1ms 2ms 3ms 90.99%\nFailed requests:   0\n  [200]\t9 responses\n"
                + p99
                + "\n"
                + rate
                + "\n");
    assertThat(report.perSecond()).isEqualTo(1442.88);
    assertThat(report.p99Millis()).isCloseTo(millis, within(1e-9));
    assertThat(report.hasFailures()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "  Non-2xx or 3xx responses: 29",
        "  Socket errors: connect 0, read 3",
        "Failed requests:   10",
        "  [503]\t6 responses",
        "Error distribution:"
      })
  void seesFailedRequests(String line) {
    assertThat(new LoadReport("Summary:\n" + line).hasFailures()).isTrue();
  }

  @Test
  void readsTheTimesOfPs() {
    assertThat(Usage.fromPs(" 12:03.25  4096")).isEqualTo(new Usage(723.25, 4096));
    assertThat(Usage.fromPs("01:00:02 8")).isEqualTo(new Usage(3602, 8));
  }

  private static Series series(double... rounds) {
    return new Series(DoubleStream.of(rounds));
  }
}
