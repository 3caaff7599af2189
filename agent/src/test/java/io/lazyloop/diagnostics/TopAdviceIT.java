package io.lazyloop.diagnostics;

import static io.lazyloop.diagnostics.Commands.agent;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.lazyloop.testkit.ChildJvm;
import io.lazyloop.testkit.ChildProcess;
import io.lazyloop.threads.OwnScheduler;
import java.io.IOException;
import java.time.Duration;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** What {@code top} says of the threads that are not green. */
class TopAdviceIT {
  /** A starved thread may miss an interval, so this takes pages until one passes. */
  private static void assertPage(String program, String options, Consumer<String> check)
      throws IOException {
    try (ChildProcess jvm =
        ChildJvm.shortLived()
            .flags(agent(options))
            .flags(OwnScheduler.JVM_FLAG)
            .main(BusyProgram.class, program)
            .start()) {
      jvm.await("ready");
      String[] top = {"top", "" + jvm.pid(), "--once", "--interval", "0.3"};
      await()
          .atMost(Duration.ofSeconds(40))
          .untilAsserted(() -> check.accept(Commands.lazyloop(top).succeeded()));
    }
  }

  @Test
  void namesTheOptionThatWouldConvertEachBusyThread() throws IOException {
    assertPage(
        "kinds",
        "",
        page ->
            assertThat(page)
                .containsPattern("Green threads: 12\\R")
                .containsPattern("% +3 +pool-7-worker-\\* +threads=all\\R")
                .containsPattern("% +1 +subclass +threads=io.lazyloop.diagnostics\\R")
                .containsPattern("deep +nothing: it asked for a large stack")
                .containsPattern("ForkJoinPool-\\d-worker-1 +nothing: a fork-join worker")
                .doesNotContain("lazyloop-carrier"));
  }

  @Test
  void advisesNoOptionThatIsOn() throws IOException {
    assertPage(
        "kinds",
        "threads=all",
        page ->
            assertThat(page)
                .containsPattern("Green threads: 16\\R")
                .contains("deep")
                .doesNotContain("threads=", "pool-7-worker"));
  }

  @Test
  void advisesAgainstConvertingTheProgramsOwnCarriers() throws IOException {
    assertPage(
        "own-scheduler",
        "",
        page -> assertThat(page).containsPattern("own +nothing: it carries the program's own"));
    assertPage(
        "own-scheduler",
        "threads=all",
        page -> assertThat(page).containsPattern("lazyloop-stand-in +nothing: exclude the"));
  }

  @Test
  void givesNoShareOfIoBesideANativeTransport() throws IOException {
    assertPage(
        "server",
        "io-threads=platform",
        page ->
            assertThat(page)
                .containsPattern("Socket I/O: [1-9]\\d*/s on the loops, .* more in native code")
                .containsPattern("native +nothing: it waits in Netty's native transport")
                .containsPattern("HTTP-Dispatcher +io-threads=auto")
                .doesNotContain("% on the loops"));
  }
}
