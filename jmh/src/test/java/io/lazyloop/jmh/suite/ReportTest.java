package io.lazyloop.jmh.suite;

import static io.lazyloop.jmh.suite.Metric.CPU_PER_REQUEST;
import static io.lazyloop.jmh.suite.Metric.GOODPUT;
import static io.lazyloop.jmh.suite.Metric.MEMORY;
import static io.lazyloop.jmh.suite.Metric.THROUGHPUT;
import static io.lazyloop.jmh.suite.Peer.EMPTY_AGENT;
import static io.lazyloop.jmh.suite.Peer.GO;
import static io.lazyloop.jmh.suite.Peer.LAZYLOOP;
import static io.lazyloop.jmh.suite.Peer.STOCK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReportTest {
  private final Results results = new Results();

  @TempDir Path folder;

  @Test
  void aRatioIsTheMedianOfEachRoundsOwn() throws IOException {
    add("256", CPU_PER_REQUEST, STOCK, 10, 20, 40);
    add("256", CPU_PER_REQUEST, LAZYLOOP, 5, 25, 20);
    assertThat(report("tls"))
        .contains("| 256 | CPU, µs/request | 20 ±75% | **20 ±50% (2.00x)** |")
        .contains("No peer that ran is more than 10% better.");
  }

  @Test
  void lossesNameTheBestPeerInEachMetricsOwnDirection() throws IOException {
    add("1", CPU_PER_REQUEST, EMPTY_AGENT, 10);
    add("1", CPU_PER_REQUEST, GO, 6);
    add("1", CPU_PER_REQUEST, LAZYLOOP, 12);
    add("1", THROUGHPUT, EMPTY_AGENT, 100);
    add("1", THROUGHPUT, GO, 210);
    add("1", THROUGHPUT, LAZYLOOP, 200);
    assertThat(report("tls"))
        .contains("| tls, 1 connections | CPU, µs/request | go | 0.50x | **0.83x** |")
        .doesNotContain("| tls, 1 connections | requests/s");
  }

  @Test
  void growthComparesTheLastPointWithTheFirst() throws IOException {
    add("1000", MEMORY, LAZYLOOP, 400);
    add("10000", MEMORY, LAZYLOOP, 520);
    assertThat(report("connections"))
        .contains("| 1,000 to 10,000 connections | live memory, B each | +30% |");
  }

  @Test
  void aCollapseToZeroIsReportedAndCharted() throws IOException {
    add("4000", GOODPUT, STOCK, 900, 900);
    add("4000", GOODPUT, LAZYLOOP, 0, 0);
    assertThat(report("overload.plain")).contains("**0 (0.00x)**", "| stock | 0.00x | not run |");
    assertThat(folder.resolve("charts/goodput.png")).isNotEmptyFile();
  }

  @Test
  void publishingReplacesOnlyWhatIsBetweenTheMarkers() throws IOException {
    add("1", CPU_PER_REQUEST, STOCK, 10);
    String report = report("tls");
    String layout = "above\n<!-- report begins -->\n%s<!-- report ends -->\nbelow\n";
    Path page = Files.writeString(folder.resolve("page.md"), layout.formatted("old\n"));
    new Report(folder).publish(page);
    assertThat(Files.readString(page)).isEqualTo(layout.formatted(report));

    Files.writeString(page, "no markers");
    assertThatIOException().isThrownBy(() -> new Report(folder).publish(page));
    assertThat(page).hasContent("no markers");
  }

  private void add(String point, Metric metric, Peer peer, double... rounds) {
    DoubleStream.of(rounds).forEach(value -> results.add(point, metric, peer, value));
  }

  private String report(String workload) throws IOException {
    var report = new Report(folder);
    results.write(folder.resolve(workload + ".csv"));
    Files.writeString(report.machine(), "A machine.\n");
    return Files.readString(report.write());
  }
}
