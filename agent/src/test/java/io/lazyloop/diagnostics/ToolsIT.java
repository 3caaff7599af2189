package io.lazyloop.diagnostics;

import static io.lazyloop.diagnostics.Commands.agent;
import static io.lazyloop.diagnostics.Commands.lazyloop;
import static org.assertj.core.api.Assertions.assertThat;

import io.lazyloop.testkit.ChildProcess;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** The JDK's tools, and {@code top}, on a running program. */
class ToolsIT {
  private static ChildProcess server;

  @BeforeAll
  static void start() throws Exception {
    server = Commands.scenario("server", agent("stall-report=off"));
    server.await("ready");
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  @Test
  void topShowsLoopsLanesPoolsStallsAndTheShareOfIo() throws Exception {
    assertThat(lazyloop("top", "" + server.pid(), "--once").succeeded())
        .containsPattern("Scheduling delay: 50% under \\d+[um]s, 90% under")
        .containsPattern("Socket I/O: (4[5-9]|5[0-5])% on the loops")
        .containsPattern("(?m)^1 +\\d+% ")
        .containsPattern("orders \\[2J +2 +2 +3 ")
        .containsPattern("FAILED/s.*\\Rpayments( +\\d+){4} +0 +[1-9].*\\Rorders")
        .containsPattern("GROUP .*\\Rdatabase +\\d +9 +\\d+ +1 +0 +[1-9]")
        .containsPattern("CONNECTIONS TO .*\\R\\S+:\\d+ +0 +16 ")
        .containsPattern("images +0 +3 ")
        .containsPattern("pinned +Scenarios\\$Pin.loadClass")
        .doesNotContain("\033");
  }

  @Test
  void jcmdDescribesTheLoops() throws Exception {
    assertThat(server.jcmd("Thread.vthread_scheduler"))
        .containsPattern("parallelism = 2, size = \\d+, mounted = [1-9]")
        .containsPattern("\\[0] .* slices = [1-9]");
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void jcmdCountsTheSocketsThatThePollersWatch() throws Exception {
    int registered = 0;
    for (String line : server.jcmd("Thread.vthread_pollers").lines().toList()) {
      if (line.startsWith("[")) {
        registered += Integer.parseInt(line.replaceAll(".*registered = (\\d+).*", "$1"));
      }
    }
    assertThat(registered).isEqualTo(11);
  }

  @Test
  void threadDumpsShowParkedAndMountedGreenThreads(@TempDir Path folder) throws Exception {
    Path dump = folder.resolve("threads.txt");
    server.jcmd("Thread.dump_to_file", dump.toString());
    assertThat(Files.readString(dump)).contains("\"reader-10\"", "Scenarios.echo", "\"stuck\"");
    assertThat(server.jcmd("Thread.print"))
        .contains("lazyloop-carrier", "Mounted virtual thread", "Pin.loadClass");
  }

  @Test
  void aRecordingStartedLaterHasLanesPoolsAndTheJdksSocketEvents(@TempDir Path folder)
      throws Exception {
    Path file = folder.resolve("later.jfr");
    server.jcmd(
        "JFR.start",
        "name=later",
        "jdk.SocketRead#threshold=0ms",
        "+lazyloop.Lane#period=endChunk",
        "+lazyloop.Pool#period=endChunk");
    server.jcmd("JFR.stop", "name=later", "filename=" + file);
    assertThat(events(file, "lazyloop.Lane"))
        .anyMatch(lane -> lane.getInt("queued") == 3 && lane.getLong("rejected") == 1);
    assertThat(events(file, "lazyloop.Pool"))
        .anyMatch(pool -> pool.getString("name").equals("images"));
    assertThat(events(file, "jdk.SocketRead"))
        .anyMatch(read -> "reader-0".equals(read.getThread().getJavaName()));
  }

  @Test
  void aRecordingFromTheStartHasLoopsStallsAndSamplesOfGreenThreads(@TempDir Path folder)
      throws Exception {
    Path file = folder.resolve("start.jfr");
    try (ChildProcess jvm =
        Commands.scenario("recorded", agent(""), "-XX:StartFlightRecording:filename=" + file)) {
      jvm.finish().succeeded();
    }
    assertThat(events(file, "lazyloop.Loop")).anyMatch(loop -> loop.getLong("slices") > 0);
    assertThat(events(file, "lazyloop.SchedulingDelay"))
        .anyMatch(bucket -> bucket.getLong("count") > 0);
    assertThat(events(file, "lazyloop.Stall"))
        .anyMatch(
            stall ->
                stall.getString("kind").equals("computing")
                    && stall.getString("site").contains("Scenarios.compute")
                    && stall.getDuration("length").toMillis() > 300);
    assertThat(events(file, "jdk.ExecutionSample"))
        .anyMatch(sample -> "worker".equals(sample.getThread("sampledThread").getJavaName()));
  }

  private static List<RecordedEvent> events(Path file, String name) throws Exception {
    return RecordingFile.readAllEvents(file).stream()
        .filter(event -> event.getEventType().getName().equals(name))
        .toList();
  }

  @Test
  void bothMxBeansTellTheTruth() throws Exception {
    try (ChildProcess jvm = Commands.scenario("beans", agent("threads=all"))) {
      assertThat(jvm.finish().succeeded())
          .contains("lanes equal true", "groups equal true", "pools equal true", "outcome=green")
          .containsPattern("reliefs [1-9]")
          .containsPattern("kind=pinned, frame=\\S+Pin.loadClass")
          .containsPattern("parallelism=2, size=([5-9]|\\d\\d), mounted=[3-9]")
          .contains("0: java.lang.IllegalArgumentException")
          .contains("5: now 5", "1: now 1", "met 16")
          .containsPattern("queued [1-9]");
    }
  }
}
