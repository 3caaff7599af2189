package io.lazyloop.jmh.suite;

import static org.assertj.core.api.Assertions.assertThat;

import io.lazyloop.jmh.ParkedThreads;
import io.lazyloop.jmh.servers.Service;
import io.lazyloop.testkit.ChildJvm;
import io.lazyloop.testkit.OtherJdk;
import io.lazyloop.testkit.load.ServerProcess;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The harness, end to end with the packaged agent. It asserts no speed. */
class SmokeIT {
  private static final Effort TOKEN = new Effort(1, 1, 0, Duration.ofMillis(50));

  private Launcher launcher;

  @BeforeEach
  void open() throws IOException {
    launcher =
        new Launcher(
            Path.of("../agent/target/lazyloop.jar"),
            "",
            OtherJdk.at(Path.of(System.getProperty("java.home"))),
            Path.of("target"));
  }

  @AfterEach
  void close() throws IOException {
    launcher.close();
  }

  @ParameterizedTest
  @CsvSource({
    "PLATFORM, ^Thread\\[.*",
    "EMPTY_AGENT, .*@ForkJoinPool.*",
    "OTHER_JDK, .*@ForkJoinPool.*",
    "LAZYLOOP, .*@lazyloop-carrier-.*"
  })
  void eachPeerIsWhatItsNameSays(Peer peer, String thread) throws IOException {
    try (var server = new ServerProcess(launcher.server(peer, Service.ECHO, "64"))) {
      assertThat(server.describeThread()).matches(thread);
    }
  }

  @Test
  void serversAnswerAndAreChargedForIt() throws Exception {
    List<Peer> peers =
        Stream.of(Peer.NETTY_EPOLL, Peer.LAZYLOOP)
            .filter(peer -> Launcher.obstacle(peer, null).isEmpty())
            .toList();
    assertEveryFigureIsPositive("proxy", peers);
  }

  @Test
  void theLibrarysServerEchoes() throws Exception {
    assertEveryFigureIsPositive("echo", List.of(Peer.LAZYLOOP_SERVER));
  }

  @Test
  void theMixedLoadHasBothTails() throws Exception {
    assertEveryFigureIsPositive("mixed.shared", List.of(Peer.LAZYLOOP));
  }

  @Test
  void jmhReportsCpuTime() throws Exception {
    assertEveryFigureIsPositive("scheduler.spawn", List.of(Peer.LAZYLOOP));
  }

  @Test
  void parkedThreadsAreAliveWhenMemoryIsRead() throws IOException {
    var parked =
        ChildJvm.answering(launcher.jvmOptions(Peer.LAZYLOOP), ParkedThreads.class, "timed");
    try (var child = parked.start()) {
      String bytesEach = child.ask("10000").split(" ", 2)[1];
      assertThat(Double.parseDouble(bytesEach)).isBetween(300.0, 10_000.0);
    }
  }

  @Test
  void everyQuickWorkloadExists() {
    assertThat(Catalogue.QUICK)
        .allMatch(
            name -> Catalogue.all().stream().anyMatch(w -> Catalogue.selects(name, w.name())));
  }

  private void assertEveryFigureIsPositive(String name, List<Peer> peers) throws Exception {
    Workload workload =
        Catalogue.all().stream().filter(w -> w.name().equals(name)).findFirst().orElseThrow();
    Results results = workload.measure(peers, TOKEN, launcher);
    assertThat(results.peers()).isEqualTo(peers);
    for (Peer peer : peers) {
      for (Metric metric : results.metrics()) {
        assertThat(results.median(results.points().getFirst(), metric, peer))
            .as("%s of %s", metric, peer)
            .isFinite()
            .isPositive();
      }
    }
  }
}
