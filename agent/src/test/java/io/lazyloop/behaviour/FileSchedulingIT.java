package io.lazyloop.behaviour;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/**
 * When a file call lets other threads run, and how many. Each scenario has a JVM with one loop and
 * no relief by time, so another thread runs only if the caller unmounts or asks for relief.
 */
@Behaviour
@AgentOnly
@EnabledIfSystemProperty(named = "behaviour.run", matches = "io_uring|epoll")
class FileSchedulingIT {
  private static final int MB = 1 << 20;

  /** An eighth of the scenarios' heap. */
  private static final int BUDGET_MB = 8;

  @Test
  void aCallThatNeedNotWaitLetsNoOtherThreadRun() throws Exception {
    run("callsThatNeedNotWait");
  }

  @Test
  void aColdReadLetsAnotherThreadRunAndCloseTheStream() throws Exception {
    assumeTheCacheAnswers();
    run("coldReads");
  }

  @Test
  void aBatchOfColdReadersIsNotAllInMemoryAtOnce() throws Exception {
    assumeTheCacheAnswers();
    run("batchOfColdReaders");
  }

  @Test
  void aFileThatRefusesTheProbeIsAskedOnce() throws Exception {
    assumeTrue(Files.exists(Path.of("/proc/self/io")), "the kernel counts no calls");
    assumeTrue(Files.isWritable(Path.of("/dev/shm")), "there is no tmpfs");
    run("refusedProbes");
  }

  static void assumeTheCacheAnswers() throws IOException {
    assumeTrue(
        Files.getFileStore(Path.of("target")).type().matches("ext4|xfs|btrfs"),
        "this file system may not say what is cached");
  }

  private static void run(String scenario) throws Exception {
    // At the limit of direct memory the JDK waits for a collection, which lets other threads run.
    List<String> flags =
        List.of(
            "-Xmx64m",
            "-XX:MaxDirectMemorySize=4g",
            "-Dlazyloop.loops=1",
            "-Dlazyloop.stall=10s",
            "-Dbehaviour.disk=target");
    Run.inChildJvm(flags, Scenarios.class, scenario).succeeded();
  }

  static final class Scenarios {
    public static void main(String[] arguments) throws Exception {
      try (DiskFolder folder = new DiskFolder()) {
        var scenario = Scenarios.class.getDeclaredMethod(arguments[0], DiskFolder.class);
        Task.go(() -> scenario.invoke(null, folder)).get();
      }
    }

    static void callsThatNeedNotWait(DiskFolder folder) throws Exception {
      Path file = folder.cached(new byte[MB]);
      byte[] large = new byte[2 * MB];
      for (FileApi api : FileApi.values()) {
        assertRunsAlone(
            api + " reads",
            () -> {
              try (InputStream in = api.openToRead(file)) {
                assertThat(in.transferTo(OutputStream.nullOutputStream())).isEqualTo(MB);
              }
            });
        Path written = folder.name();
        assertRunsAlone(
            api + " writes",
            () -> {
              try (OutputStream out = api.openToWrite(written)) {
                out.write(large);
              }
            });
      }
      assertRunsAlone("UUIDs", () -> assertThat(UUID.randomUUID().version()).isEqualTo(4));
      try (var fifo = new RandomAccessFile(Libc.fifo(folder.name()).toFile(), "rw")) {
        assertRunsAlone(
            "a FIFO with data",
            () -> {
              fifo.write(7);
              assertThat(fifo.read()).isEqualTo(7);
            });
      }
    }

    private static void assertRunsAlone(String what, Task.Body call) throws Exception {
      Task<Void> other = Task.go(() -> {});
      long start = System.nanoTime();
      for (int calls = 0; calls < 3 || System.nanoTime() - start < 20_000_000; calls++) {
        call.run();
      }
      assertThat(other.isDone()).as("another thread ran during %s", what).isFalse();
      other.get();
    }

    static void coldReads(DiskFolder folder) throws Exception {
      byte[] content = Payload.of(1, MB);
      for (FileApi api : FileApi.values()) {
        // A fast disk can deliver the bytes during the probe, so each attempt is repeated.
        Task.await(
            api + " unmounts",
            () -> {
              try (InputStream in = api.openToRead(folder.cold(content))) {
                Task<Void> other = Task.go(() -> {});
                Payload.check(in.readNBytes(MB), content);
                return other.isDone();
              }
            });
      }
      Task.await(
          "a stream is closed during its read",
          () -> {
            InputStream in = new FileInputStream(folder.cold(content).toFile());
            Thread.sleep(1); // begins a new slice
            AtomicBoolean closing = new AtomicBoolean();
            Task<Void> closer =
                Task.go(
                    () -> {
                      closing.set(true);
                      in.close();
                    });
            try {
              assertThat(in.read(new byte[MB])).isEqualTo(MB);
              assertThat(closing).as("a close waited for the read").isFalse();
              return false;
            } catch (IOException closed) {
              assertThat(closed).hasMessage("Stream Closed");
              return closer.isDone();
            }
          });
    }

    static void batchOfColdReaders(DiskFolder folder) throws Exception {
      Path[] files = new Path[20];
      for (int number = 0; number < files.length; number++) {
        files[number] = folder.cold(new byte[2 * MB]);
      }
      int peak =
          Task.mostAtOnce(
              files.length,
              number -> {
                try (InputStream in = Files.newInputStream(files[number])) {
                  assertThat(in.transferTo(OutputStream.nullOutputStream())).isEqualTo(2 * MB);
                }
              });
      assertThat(peak).isLessThanOrEqualTo(BUDGET_MB / 2 + 1);
    }

    static void refusedProbes(DiskFolder unused) throws Exception {
      Path file = Files.write(Files.createTempFile(Path.of("/dev/shm"), "probe", ""), new byte[99]);
      try {
        readCalls(file, 1); // loads the classes
        assertThat(readCalls(file, 20) - readCalls(file, 0)).isBetween(20L, 21L);
      } finally {
        Files.delete(file);
      }
    }

    /** The system calls that read, for so many reads that are far enough apart to be probed. */
    private static long readCalls(Path file, int reads) throws IOException {
      long before = Libc.count("/proc/thread-self/io", "syscr");
      try (InputStream in = new FileInputStream(file.toFile())) {
        for (int read = 0; read < reads; read++) {
          compute(1_000_000);
          assertThat(in.read()).isZero();
        }
      }
      return Libc.count("/proc/thread-self/io", "syscr") - before;
    }

    private static void compute(long nanos) {
      for (long start = System.nanoTime(); System.nanoTime() - start < nanos; ) {
        Thread.onSpinWait();
      }
    }
  }
}
