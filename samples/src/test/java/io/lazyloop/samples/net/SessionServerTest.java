package io.lazyloop.samples.net;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@DisabledOnOs(OS.WINDOWS)
class SessionServerTest {
  private static final String ABC =
      "OK ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad\n";
  private static final String EMPTY =
      "OK e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855\n";

  @TempDir private static Path scratch;
  private static RunningSample server;

  @BeforeAll
  static void start() throws IOException {
    Path root = Files.createDirectory(scratch.resolve("root"));
    Files.writeString(root.resolve("a b c.txt"), "abc");
    Files.createFile(root.resolve("empty"));
    Files.createFile(root.resolve(".hidden"));
    Files.write(root.resolve("largest"), new byte[1 << 20]);
    Files.write(root.resolve("too-large"), new byte[(1 << 20) + 1]);
    Files.createSymbolicLink(root.resolve("link"), Files.createFile(scratch.resolve("outside")));
    server = RunningSample.start("session-server", "--root", root.toString());
  }

  @AfterAll
  static void stop() throws IOException {
    try (RunningSample running = server) {
      running.process.handle().destroy();
      assertThat(running.process.finish().errors()).isEmpty();
    }
  }

  @Test
  void aSessionRemembersItsFileAndNoOtherSessionDoes() throws IOException {
    assertThat(server.exchange("open  a b c.txt \r\nHASH\nQUIT\nHASH\n"))
        .isEqualTo("OK 3 bytes\n" + ABC + "OK bye\n");
    assertThat(server.exchange("HASH\n")).isEqualTo("ERR no file is open\n");
  }

  @Test
  void sessionsThatSendAheadGetTheirOwnAnswersInOrder() throws Exception {
    long before = linesSoFar();
    Callable<String> client =
        () -> server.exchange("OPEN a b c.txt\nHASH\nOPEN empty\nHASH\n".repeat(10));
    try (ExecutorService clients = Executors.newVirtualThreadPerTaskExecutor()) {
      for (Future<String> answers : clients.invokeAll(Collections.nCopies(20, client))) {
        assertThat(answers.get())
            .isEqualTo(("OK 3 bytes\n" + ABC + "OK 0 bytes\n" + EMPTY).repeat(10));
      }
    }
    assertThat(linesSoFar() - before).isEqualTo(20 * 40 + 1);
  }

  @Test
  void onlyTheRootsOwnFilesCanBeOpened() throws IOException {
    String outside = scratch.resolve("outside").toString();
    for (String name : List.of("missing", "../outside", outside, "link", ".hidden", "..", "/")) {
      assertThat(server.exchange("OPEN empty\nOPEN " + name + "\nHASH\n"))
          .as(name)
          .isEqualTo("OK 0 bytes\nERR no such file\nERR no file is open\n");
    }
  }

  @Test
  void badLinesGetAnErrorAndTheSessionGoesOn() throws IOException {
    assertThat(server.exchange("\nOPEN\nOPEN a\0b\nOPEN too-large\nOPEN largest\n").lines())
        .containsExactly(
            "ERR say OPEN NAME, HASH, STATS or QUIT",
            "ERR say OPEN NAME, HASH, STATS or QUIT",
            "ERR cannot read the file",
            "ERR the file is over 1 MiB",
            "OK 1048576 bytes");
  }

  private static long linesSoFar() throws IOException {
    return Long.parseLong(server.exchange("STATS\n").replaceAll("\\D", ""));
  }
}
