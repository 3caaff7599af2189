package io.lazyloop.diagnostics;

import static org.assertj.core.api.Assertions.assertThat;

import io.lazyloop.testkit.ChildJvm;
import io.lazyloop.testkit.ChildProcess;
import io.lazyloop.testkit.Outcome;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@EnabledOnOs({OS.LINUX, OS.MAC})
class CompareIT {
  /** A load that notes its pid as the service does, and never ends. */
  private static final String ENDLESS = "echo $$ >> lives; exec sleep 600";

  @TempDir Path folder;
  private Path jar = Commands.JAR;
  private int port;
  private String service;

  @BeforeEach
  void choosePort() throws IOException {
    try (var free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    String classes = Path.of("target", "test-classes").toAbsolutePath().toString();
    List<String> words =
        ChildJvm.shortLived().classPath(classes).main(ComparedService.class, "" + port).command();
    service = "'" + String.join("' '", words) + "'";
  }

  @AfterEach
  void nothingIsLeftBehind() throws IOException {
    for (String life : lives()) {
      String pid = life.split(" ", -1)[0];
      // A process that has ended has no command, even before it is reaped.
      assertThat(ProcessHandle.of(Long.parseLong(pid)).flatMap(process -> process.info().command()))
          .as(life)
          .isEmpty();
    }
  }

  @Test
  void takesTurnsAndReportsBothSides() throws IOException {
    jar =
        Files.copy(jar, Files.createDirectory(folder.resolve("it's here")).resolve("lazyloop.jar"));
    // The rate shows which side a figure is given to.
    String load =
        "tail -n 1 lives | grep -q lazyloop && echo Requests/sec: 200 || echo Requests/sec: 100";

    String output =
        compare(service, load, "--rounds", "2")
            .variable("JAVA_TOOL_OPTIONS", "-Dinherited=kept")
            .run()
            .succeeded();

    assertThat(lives())
        .map(life -> life.split(" ", 2)[1])
        .containsExactly("lazyloop kept", "stock kept", "stock kept", "lazyloop kept");
    assertThat(output)
        .contains("round 2 of 2, stock:", "on stock:\n  Requests/sec: 100")
        .containsPattern("requests/s +100 +200 +\\+100% .*, higher")
        .containsPattern("resident memory, MB +[1-9]\\d+ +[1-9]\\d+ ")
        .doesNotContain("WARNING", "p99");
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void measuresAndStopsWhatAScriptLeavesInTheBackground() throws IOException {
    String start =
        "sh -c 'echo $$ >> lives; while :; do :; done' & setsid " + service + " > own.log 2>&1 &";

    String output = compare(start, "sleep 0.5", "--rounds", "1").run().succeeded();

    assertThat(lives()).hasSize(4);
    assertThat(output)
        .containsPattern("CPUs in use( +(?!0.00)\\d.\\d\\d){2} ")
        .contains("printed no 'Requests/sec: N'");
  }

  @Test
  void stopsTheServiceAndTheLoadWhenItIsStopped() throws Exception {
    try (ChildProcess compare = compare(service, ENDLESS).start()) {
      while (lives().size() < 2) {
        assertThat(compare.handle().isAlive()).isTrue();
        Thread.sleep(20);
      }
      compare.handle().destroy();
      assertThat(compare.finish().output()).doesNotContain("lazyloop: the", "Exception");
    }
  }

  @Test
  void saysWhatWentWrongWithTheService() throws IOException {
    assertFails(
        compare("echo no such table; exit 3", "true"),
        1,
        "ended before it listened",
        "no such table");
    assertFails(compare(ENDLESS, "true", "--timeout", "1"), 1, "did not listen on port " + port);
    assertFails(compare(service, "true", "--options", "loops=none"), 1, "ended before", "'none'");
    assertFails(
        compare("unset JAVA_TOOL_OPTIONS; " + service, "true"), 1, "the agent did not start");
    assertFails(
        compare("JAVA_TOOL_OPTIONS=-javaagent:" + jar + " " + service, "true"),
        1,
        "loads the agent by itself");
    assertFails(
        compare(service, "kill -9 $(tail -n 1 lives | cut -d' ' -f1); sleep 1"),
        1,
        "no longer listens");
  }

  @Test
  void saysWhatWentWrongWithTheLoad() throws IOException {
    assertFails(compare(service, "echo bad URL; exit 7"), 1, "status 7", "bad URL");
    assertFails(
        compare(service, "echo Non-2xx responses: 4", "--rounds", "1"),
        1,
        "Requests failed on stock");
  }

  @Test
  void doesNotMeasureAnotherProcessThatHasThePort() throws IOException {
    try (var _ = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
      assertFails(compare(service, "true"), 1, "port " + port + " already");
    }
    assertThat(lives()).isEmpty();
  }

  @Test
  void misuseGetsTheUsage() throws IOException {
    assertFails(compare(" ", "true"), 2, "compare needs --start");
    assertFails(compare("java", "true", "-jar"), 2, "does not take '-jar'");
    assertFails(compare("java", "true", "--rounds", "0"), 2, "from 1 to 1000, not '0'");
    assertFails(compare("java", "true", "--rounds"), 2, "--rounds needs a value");
  }

  private ChildProcess.Builder compare(String start, String load, String... more) {
    var arguments =
        new ArrayList<>(
            List.of(
                "compare",
                "--start",
                start,
                "--load",
                load,
                "--port",
                "" + port,
                "--warm-up",
                "0"));
    arguments.addAll(List.of(more));
    return ChildJvm.shortLived().jar(jar, arguments.toArray(String[]::new)).in(folder);
  }

  private static void assertFails(ChildProcess.Builder compare, int status, String... messages)
      throws IOException {
    Outcome outcome = compare.run();
    assertThat(outcome.output()).contains(messages).doesNotContain("Exception");
    assertThat(outcome.status()).isEqualTo(status);
  }

  private List<String> lives() throws IOException {
    Path file = folder.resolve("lives");
    return Files.exists(file) ? Files.readAllLines(file) : List.of();
  }
}
