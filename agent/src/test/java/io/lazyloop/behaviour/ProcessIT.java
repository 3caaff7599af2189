package io.lazyloop.behaviour;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.lazyloop.testkit.ChildProcess;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** The pipes of a child process carry bytes both ways and end with it. */
@Behaviour
@DisabledOnOs(OS.WINDOWS)
class ProcessIT {
  @Test
  void manyChildrenEchoMoreThanAPipeHolds() throws Exception {
    Task.inParallel(
        8,
        number -> {
          Process cat = new ProcessBuilder("cat").start();
          byte[] message = Payload.of(number, 300_000);
          Task<Void> writer =
              Task.go(
                  () -> {
                    try (OutputStream out = cat.getOutputStream()) {
                      out.write(message);
                    }
                  });
          Payload.check(cat.getInputStream().readAllBytes(), message);
          writer.get();
          assertThat(cat.waitFor()).isZero();
        });
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aLargeWriteIsNotCutIntoSmallOnes() throws Exception {
    assumeTrue(Files.exists(Path.of("/proc/self/io")), "the kernel counts no calls");
    int pages = 4096;
    Process counter = new ProcessBuilder("dd", "of=/dev/null", "bs=1M").start();
    try (OutputStream out = counter.getOutputStream()) {
      long before = Libc.count("/proc/self/io", "syscw");
      out.write(new byte[pages * 4096]);
      assertThat(Libc.count("/proc/self/io", "syscw") - before).isLessThan(pages * 3 / 4);
    }
    assertThat(new String(counter.getErrorStream().readAllBytes(), UTF_8))
        .contains(Integer.toString(pages * 4096));
  }

  @Test
  void aPinnedThreadWritesMoreThanAPipeHolds() throws Exception {
    Process cat = new ProcessBuilder("cat").start();
    byte[] message = Payload.of(1, 600_000);
    Task<byte[]> reader =
        Task.platform(
            () -> {
              Thread.sleep(20);
              return cat.getInputStream().readAllBytes();
            });
    try (OutputStream out = cat.getOutputStream()) {
      Pinned.run(() -> out.write(message));
    }
    Payload.check(reader.get(), message);
  }

  @Test
  void aReadOutlastsAnInterruptAndEndsWithTheChild() throws Exception {
    Process cat = new ProcessBuilder("cat").start();
    try {
      Task<Void> reader =
          Task.go(
              () -> {
                assertThat(cat.getInputStream().read()).isEqualTo(5);
                assertThat(Thread.interrupted()).isTrue();
                assertThat(cat.getInputStream().read()).isEqualTo(-1);
              });
      Thread.sleep(10);
      reader.thread().interrupt();
      assertThat(cat.waitFor(10, MILLISECONDS)).isFalse();
      try (OutputStream out = cat.getOutputStream()) {
        out.write(5);
      }
      reader.get();
    } finally {
      cat.destroyForcibly();
    }
  }

  @Test
  void destroyEndsAReadAndAWrite() throws Exception {
    Process deaf = new ProcessBuilder("sleep", "60").start();
    InputStream in = deaf.getInputStream();
    Task<Integer> reader =
        Task.green(
            () -> {
              try {
                return in.read();
              } catch (IOException closedFirst) {
                assertThat(closedFirst).hasMessageMatching("Stream [cC]losed");
                return -1;
              }
            });
    Task<Void> writer = Task.go(() -> deaf.getOutputStream().write(new byte[300_000]));
    Thread.sleep(20);
    deaf.destroy();
    assertThat(reader.get()).isEqualTo(-1);
    assertThat(writer.failure())
        .isExactlyInstanceOf(IOException.class)
        .hasMessageMatching("Broken pipe|Stream [cC]losed");
  }

  @Test
  void outputIsKeptAfterTheChildHasGone() throws Exception {
    Process shell = new ProcessBuilder("sh", "-c", "printf out; printf err >&2; exit 3").start();
    assertThat(shell.onExit().get().exitValue()).isEqualTo(3);
    assertThat(shell.getInputStream()).hasContent("out");
    assertThat(shell.getErrorStream()).hasContent("err");
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aChildInheritsNoPollerOrSocket() throws Exception {
    try (Link _ = Transport.SOCKET.connect().afterShortRead()) {
      assertThat(ChildProcess.of("ls", "-l", "/proc/self/fd").run().succeeded())
          .contains("pipe:")
          .doesNotContain("anon_inode", "socket:");
    }
  }
}
