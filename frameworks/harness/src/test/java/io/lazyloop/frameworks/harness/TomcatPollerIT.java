package io.lazyloop.frameworks.harness;

import static org.assertj.core.api.Assertions.assertThat;

import io.lazyloop.testkit.ChildProcess;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TomcatPollerIT extends UnderAgent {
  @ParameterizedTest
  @CsvSource({
    "tomcat-poller=auto,     true,  true",
    "tomcat-poller=platform, true,  false",
    "tomcat-poller=auto,     false, false",
    "threads=all,            true,  true",
  })
  void isGreenOnlyBesideVirtualThreads(String option, boolean virtualThreads, boolean green)
      throws Exception {
    Server server =
        start(
            Application.SPRING_BOOT,
            AGENT + "," + option,
            "-Dspring.threads.virtual.enabled=" + virtualThreads);

    Stampede.slowest(server, "/hello/0", 1);

    assertThat(threadDump(server).lines().filter(line -> line.matches("#\\d+ \".*-Poller\".*")))
        .singleElement()
        .satisfies(line -> assertThat(line.contains(" virtual ")).as(line).isEqualTo(green));
    assertStopsCleanly(server);
  }

  private String threadDump(Server server) throws Exception {
    Path dump = rig.folder().resolve("threads.txt");
    String pid = Long.toString(server.process().pid());
    rig.run(ChildProcess.tool("jcmd", pid, "Thread.dump_to_file", dump.toString()), "");
    return Files.readString(dump);
  }
}
