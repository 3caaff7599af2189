package io.lazyloop.jmh.parity;

import static io.lazyloop.jmh.parity.Program.expect;
import static io.lazyloop.jmh.parity.Stopwatch.median;
import static io.lazyloop.jmh.parity.Threads.onVirtual;
import static io.lazyloop.jmh.parity.Threads.repeat;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.ProcessBuilder.Redirect;
import java.util.List;

/** Child processes. Each ends by itself when this JVM's end of its pipe closes. */
final class ProcessPrograms {
  private static final int CHUNK_BYTES = 256 << 10;

  static final List<Program> ALL =
      List.of(
          new Program(
              "process.write",
              "A thread writes 4 MB to a child, 256 KB at a time.",
              ProcessPrograms::write),
          new Program("process.read", "A thread reads 4 MB from a child.", ProcessPrograms::read),
          new Program(
              "process.dialogue",
              "A thread sends a child a line and reads its answer, 100 times.",
              ProcessPrograms::dialogue),
          new Program(
              "process.spawn",
              "8 threads each start a child, read its output and wait for it.",
              () -> median(() -> onVirtual(8, _ -> spawn()))));

  private ProcessPrograms() {}

  private static double write() throws Exception {
    Process child = new ProcessBuilder("cat").redirectOutput(Redirect.DISCARD).start();
    byte[] chunk = new byte[CHUNK_BYTES];
    try (var out = child.getOutputStream()) {
      return median(() -> repeat(16, () -> out.write(chunk)));
    }
  }

  private static double read() throws Exception {
    Process child = new ProcessBuilder("cat", "/dev/zero").start();
    byte[] chunk = new byte[CHUNK_BYTES];
    try (var in = child.getInputStream()) {
      return median(
          () -> repeat(16, () -> expect(in.readNBytes(chunk, 0, CHUNK_BYTES), CHUNK_BYTES)));
    }
  }

  private static double dialogue() throws Exception {
    Process child = new ProcessBuilder("cat").start();
    try (var in = child.inputReader(UTF_8);
        var out = child.outputWriter(UTF_8)) {
      return median(
          () -> {
            for (int i = 0; i < 100; i++) {
              out.append(Integer.toString(i)).append('\n').flush();
              expect(Integer.parseInt(in.readLine()), i);
            }
          });
    }
  }

  private static void spawn() throws Exception {
    Process child = new ProcessBuilder("echo", "done").start();
    expect(child.getInputStream().readAllBytes().length, 5);
    expect(child.waitFor(), 0);
  }
}
