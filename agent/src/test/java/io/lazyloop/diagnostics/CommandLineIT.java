package io.lazyloop.diagnostics;

import static io.lazyloop.diagnostics.Commands.lazyloop;
import static org.assertj.core.api.Assertions.assertThat;

import io.lazyloop.testkit.ChildJvm;
import io.lazyloop.testkit.ChildProcess;
import io.lazyloop.testkit.Outcome;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

class CommandLineIT {
  private static void assertFails(Outcome result, int status, String message) {
    assertThat(result.output()).contains(message).doesNotContain("Exception");
    assertThat(result.status()).isEqualTo(status);
  }

  @Test
  void checkNamesTheBackend() throws Exception {
    assertThat(lazyloop("check").succeeded()).containsPattern("Served, by (io_uring|epoll|jdk): ");
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void checkSaysWhyABackendIsRefused() throws Exception {
    Outcome result =
        new ChildJvm().flags("-Dlazyloop.backend=kqueue").jar(Commands.JAR, "check").run();
    assertFails(result, 1, "backend=kqueue cannot load: ");
  }

  @Test
  void misuseGetsTheUsage() throws Exception {
    assertFails(lazyloop("tpo"), 2, "unknown command 'tpo'");
    assertFails(lazyloop("top"), 2, "top needs a process id");
    assertFails(lazyloop("top", "-1"), 2, "not '-1'");
    assertFails(lazyloop("top", "--interval", "0"), 2, "bad interval '0'");
  }

  @Test
  @EnabledOnOs({OS.LINUX, OS.MAC})
  void topSendsNoSignalToAProcessThatIsNoJvm() throws Exception {
    Process other = new ProcessBuilder("sh", "-c", "trap 'exit 3' QUIT; read line").start();
    String pid = Long.toString(other.pid());
    try {
      assertFails(lazyloop("top", pid), 1, "it is not a JVM");
      assertThat(other.isAlive()).isTrue();
    } finally {
      other.destroyForcibly().waitFor();
    }
    assertFails(lazyloop("top", pid), 1, "there is no process " + pid);
  }

  @Test
  void topSaysThatAJvmHasNoAgent() throws Exception {
    try (ChildProcess stock = Commands.scenario("server")) {
      stock.await("ready");
      assertFails(lazyloop("top", "" + stock.pid()), 1, "does not run lazyloop");
    }
  }
}
