package io.lazyloop.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.lazyloop.testkit.ChildProcess.Errors;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;

@DisabledOnOs(OS.WINDOWS)
class ChildProcessTest {
  private static ChildProcess.Builder shell(String script) {
    return ChildProcess.of("sh", "-c", script).named("it");
  }

  @Test
  void errorsAreMergedOrSeparate() throws IOException {
    String script = "printf a; printf b >&2; exit 3";
    assertThat(shell(script).run()).isEqualTo(new Outcome(3, "ab", ""));
    assertThat(shell(script).errors(Errors.SEPARATE).run()).isEqualTo(new Outcome(3, "a", "b"));
    assertThatIOException().isThrownBy(shell(script).run()::succeeded).withMessageEndingWith("ab");
  }

  @Test
  void moreErrorsThanAPipeHoldsDoNotStopIt() throws IOException {
    Outcome outcome = shell("head -c 1000000 /dev/zero >&2").errors(Errors.SEPARATE).run();
    assertThat(outcome.errors().length()).isEqualTo(1_000_000);
  }

  @Test
  void aDialogueLosesNoOutput() throws IOException {
    try (ChildProcess child = shell("printf 'a\\nready\\nb\\n'; cat").start()) {
      assertThat(child.await("read")).isEqualTo("ready");
      assertThat(child.ask("c")).isEqualTo("b");
      assertThat(child.finish("d").succeeded()).isEqualTo("c\nd");
    }
  }

  @Test
  void anEarlyEndIsReportedWithTheOutput() throws IOException {
    try (ChildProcess child = shell("echo oops; exit 4").start()) {
      assertThatIOException()
          .isThrownBy(() -> child.await("ready"))
          .withMessage("it exited with status 4\noops");
    }
  }

  @Test
  void aHangIsReportedAndEndsTheChild() throws IOException {
    try (ChildProcess child = ChildProcess.of("cat").patience(Duration.ofMillis(50)).start()) {
      assertThatIOException().isThrownBy(child::readLine).withMessageStartingWith("cat hung");
      assertThat(child.handle().isAlive()).isFalse();
    }
  }

  @Test
  void closingEndsDescendantsToo() throws IOException {
    ProcessHandle grandchild;
    try (ChildProcess child = shell("sleep 100 & echo $!; wait").start()) {
      grandchild = ProcessHandle.of(Long.parseLong(child.readLine())).orElseThrow();
    }
    // Where nothing reaps orphans it stays a zombie, which has no command.
    while (grandchild.info().command().isPresent()) {
      Thread.onSpinWait();
    }
    assertThat(grandchild.info().command()).isEmpty();
  }
}
