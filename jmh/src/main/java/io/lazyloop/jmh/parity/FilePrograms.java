package io.lazyloop.jmh.parity;

import static io.lazyloop.jmh.parity.Program.expect;
import static io.lazyloop.jmh.parity.Stopwatch.median;
import static io.lazyloop.jmh.parity.Threads.onVirtual;
import static io.lazyloop.jmh.parity.Threads.repeat;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.logging.FileHandler;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;

/** Files that stay in the page cache, so that the disk adds no noise. */
final class FilePrograms {
  private static final int KB = 1 << 10;
  private static final int MB = 1 << 20;

  static final List<Program> ALL =
      List.of(
          program(
              "logging",
              "32 threads each log 20 lines through java.util.logging, between steps of 10 µs.",
              FilePrograms::logging),
          program(
              "println",
              "8 threads each print 200 lines to one unbuffered PrintStream.",
              FilePrograms::println),
          program(
              "read-stream",
              "4 threads each read 4 MB from a FileInputStream, 8 KB at a time.",
              FilePrograms::readStream),
          program(
              "read-channel",
              "16 threads each read 200 blocks of 4 KB from one shared FileChannel.",
              FilePrograms::readChannel),
          program(
              "read-lines",
              "16 threads each call Files.readAllLines on 5,000 lines.",
              FilePrograms::readLines),
          program(
              "read-whole",
              "16 threads each call Files.readAllBytes on 2 MB.",
              FilePrograms::readWhole),
          program(
              "small-files",
              "8 threads each write, read and delete 20 files of 1 KB.",
              FilePrograms::smallFiles),
          program("copy", "4 threads each copy 4 MB with Files.copy.", FilePrograms::copy),
          program(
              "copy-streams",
              "4 threads each copy 2 MB from one stream to another.",
              FilePrograms::copyStreams),
          program(
              "write-array",
              "4 threads each overwrite a file with one array of 8 MB.",
              FilePrograms::writeArray),
          program(
              "write-channel",
              "One thread overwrites 16 MB through a FileChannel, 256 KB at a time.",
              FilePrograms::writeChannel));

  private interface InFolder {
    double run(Path folder) throws Exception;
  }

  private FilePrograms() {}

  private static Program program(String name, String description, InFolder body) {
    return new Program("files." + name, description, () -> inTemporaryFolder(body));
  }

  private static double inTemporaryFolder(InFolder body) throws Exception {
    Path folder = Files.createTempDirectory("parity");
    try {
      return body.run(folder);
    } finally {
      try (var files = Files.newDirectoryStream(folder)) {
        for (Path file : files) {
          Files.delete(file);
        }
      }
      Files.delete(folder);
    }
  }

  private static Path fileOf(Path folder, int bytes) throws IOException {
    return Files.write(Files.createTempFile(folder, "data", ""), new byte[bytes]);
  }

  private static double logging(Path folder) throws Exception {
    var handler = new FileHandler(folder.resolve("log").toString());
    handler.setFormatter(new SimpleFormatter());
    Logger log = Logger.getAnonymousLogger();
    log.setUseParentHandlers(false);
    log.addHandler(handler);
    Threads.Action step =
        () -> {
          Compute.micros(10);
          log.info("an order was placed");
        };
    try {
      return median(() -> onVirtual(32, _ -> repeat(20, step)));
    } finally {
      handler.close();
    }
  }

  private static double println(Path folder) throws Exception {
    var file = new FileOutputStream(folder.resolve("out").toFile());
    try (var out = new PrintStream(file, true, UTF_8)) {
      return median(() -> onVirtual(8, i -> repeat(200, () -> out.println("thread " + i))));
    }
  }

  private static double readStream(Path folder) throws Exception {
    Path file = fileOf(folder, 4 * MB);
    Threads.IndexedAction read =
        _ -> {
          try (var in = new FileInputStream(file.toFile())) {
            byte[] buffer = new byte[8 * KB];
            long total = 0;
            for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
              total += count;
            }
            expect(total, 4 * MB);
          }
        };
    return median(() -> onVirtual(4, read));
  }

  private static double readChannel(Path folder) throws Exception {
    try (var channel = FileChannel.open(fileOf(folder, 4 * MB))) {
      Threads.IndexedAction read =
          index -> {
            ByteBuffer block = ByteBuffer.allocate(4 * KB);
            for (long i = 0; i < 200; i++) {
              expect(channel.read(block.clear(), (index + i * 37) % 1024 * 4 * KB), 4 * KB);
            }
          };
      return median(() -> onVirtual(16, read));
    }
  }

  private static double readLines(Path folder) throws Exception {
    List<String> lines = Collections.nCopies(5000, "1042,widget,3,19.99,shipped");
    Path file = Files.write(folder.resolve("orders.csv"), lines);
    return median(() -> onVirtual(16, _ -> expect(Files.readAllLines(file).size(), 5000)));
  }

  private static double readWhole(Path folder) throws Exception {
    Path file = fileOf(folder, 2 * MB);
    return median(() -> onVirtual(16, _ -> expect(Files.readAllBytes(file).length, 2 * MB)));
  }

  private static double smallFiles(Path folder) throws Exception {
    byte[] content = new byte[KB];
    Threads.IndexedAction churn =
        index -> {
          for (int i = 0; i < 20; i++) {
            Path file = Files.write(folder.resolve(index + "-" + i), content);
            expect(Files.readAllBytes(file).length, KB);
            Files.delete(file);
          }
        };
    return median(() -> onVirtual(8, churn));
  }

  private static double copy(Path folder) throws Exception {
    Path source = fileOf(folder, 4 * MB);
    return median(
        () -> onVirtual(4, i -> Files.delete(Files.copy(source, folder.resolve("copy" + i)))));
  }

  private static double copyStreams(Path folder) throws Exception {
    Path source = fileOf(folder, 2 * MB);
    Threads.IndexedAction copy =
        index -> {
          Path target = folder.resolve("copy" + index);
          try (var in = Files.newInputStream(source);
              var out = Files.newOutputStream(target)) {
            byte[] buffer = new byte[16 * KB];
            for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
              out.write(buffer, 0, count);
            }
          }
          expect(Files.size(target), 2 * MB);
          Files.delete(target);
        };
    return median(() -> onVirtual(4, copy));
  }

  private static double writeArray(Path folder) throws Exception {
    byte[] content = new byte[8 * MB];
    Threads.IndexedAction write =
        index -> {
          try (var file = new RandomAccessFile(folder.resolve("out" + index).toFile(), "rw");
              var out = new FileOutputStream(file.getFD())) {
            out.write(content);
          }
        };
    return median(() -> onVirtual(4, write));
  }

  private static double writeChannel(Path folder) throws Exception {
    ByteBuffer chunk = ByteBuffer.allocate(256 * KB);
    try (var channel = FileChannel.open(fileOf(folder, 0), WRITE)) {
      return median(
          () -> {
            channel.position(0);
            repeat(64, () -> expect(channel.write(chunk.clear()), 256 * KB));
          });
    }
  }
}
