package io.lazyloop.behaviour;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.DSYNC;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.abort;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.lazyloop.testkit.ChildProcess;
import java.io.DataInputStream;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Direct I/O, devices, FIFOs and file systems that refuse to be asked without waiting. */
@Behaviour
@EnabledOnOs(OS.LINUX)
@SuppressWarnings("ThreadPriorityCheck") // Yields are part of what is tested.
class SpecialFileIT {
  private static final int BLOCK = 4096;

  @AutoClose private final DiskFolder folder = new DiskFolder();

  static ByteBuffer aligned(int length) {
    return Arena.ofAuto().allocate(length, BLOCK).asByteBuffer();
  }

  static FileChannel openDirect(Path file) throws Exception {
    // By name, since the compiler warns of this class whatever is suppressed.
    OpenOption direct =
        (OpenOption)
            Class.forName("com.sun.nio.file.ExtendedOpenOption").getField("DIRECT").get(null);
    assumeTrue(
        BLOCK % Files.getFileStore(file).getBlockSize() == 0, "the blocks are larger than a page");
    try {
      return FileChannel.open(file, READ, WRITE, direct);
    } catch (FileSystemException | UnsupportedOperationException e) {
      return abort("the file system has no direct I/O: " + e);
    }
  }

  @Test
  void directReadsAndWritesRunAtOnce() throws Exception {
    try (FileChannel channel = openDirect(folder.cached(new byte[0]))) {
      // More than a small ring has entries for.
      Task.inParallel(
          600,
          number -> {
            byte[] block = Payload.of(number, BLOCK);
            assertThat(channel.write(aligned(BLOCK).put(0, block), (long) number * BLOCK))
                .isEqualTo(BLOCK);
            ByteBuffer buffer = number % 2 == 0 ? aligned(BLOCK) : ByteBuffer.allocate(BLOCK);
            assertThat(channel.read(buffer, (long) number * BLOCK)).isEqualTo(BLOCK);
            Payload.check(Payload.filledPart(buffer), block);
          });
    }
  }

  /** A ring opens with the first read that frees a carrier for another thread. */
  @Test
  @EnabledIfSystemProperty(named = "behaviour.run", matches = "stock|epoll|io_uring|jdk")
  void onlyTheIoUringRunHasRings() throws Exception {
    var descriptors = ChildProcess.of("ls", "-l", "/proc/" + ProcessHandle.current().pid() + "/fd");
    try (FileChannel channel = openDirect(folder.cached(new byte[BLOCK]))) {
      Task.await(
          "the rings are those of the run",
          () -> {
            Task.inParallel(200, _ -> assertThat(channel.read(aligned(BLOCK), 0)).isEqualTo(BLOCK));
            return descriptors.run().output().contains("[io_uring]") == Run.NAME.equals("io_uring");
          });
    }
  }

  @Test
  void directTransfersMoveThePositionAndStopAtTheEnd() throws Exception {
    try (FileChannel channel = openDirect(folder.cached(new byte[3 * BLOCK + 5]))) {
      assertThat(channel.write(aligned(BLOCK))).isEqualTo(BLOCK);
      assertThat(channel.read(new ByteBuffer[] {aligned(BLOCK), aligned(BLOCK)}))
          .isEqualTo(2 * BLOCK);
      assertThat(channel.read(aligned(2 * BLOCK))).isEqualTo(5);
      assertThat(channel.position()).isEqualTo(3 * BLOCK + 5);
      assertThat(channel.read(aligned(BLOCK), 4 * BLOCK)).isEqualTo(-1);
      assertThatThrownBy(() -> channel.read(aligned(BLOCK), 1))
          .isExactlyInstanceOf(IOException.class)
          .hasMessageContaining("not a multiple of the block size");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void noBufferIsWrittenAfterItsDirectReadHasEnded(boolean byInterrupt) throws Exception {
    int length = 64 * BLOCK;
    Path file = folder.cached(Payload.of(1, length));
    for (int round = 0; round < 5; round++) {
      FileChannel channel = openDirect(file);
      CountDownLatch reading = new CountDownLatch(4);
      List<Task<Void>> readers =
          Task.many(
              4,
              _ -> {
                ByteBuffer buffer = aligned(length);
                reading.countDown();
                assertThatThrownBy(
                        () -> {
                          while (channel.read(buffer.clear(), 0) > 0) {
                            Thread.yield();
                          }
                        })
                    .isInstanceOf(ClosedChannelException.class);
                buffer.clear().put(0, new byte[length]);
                Thread.interrupted();
                LockSupport.parkNanos(2_000_000);
                Payload.check(Payload.filledPart(buffer.position(length)), new byte[length]);
              });
      Task.goPlatform(
              () -> {
                reading.await();
                if (byInterrupt) {
                  readers.getFirst().thread().interrupt();
                } else {
                  channel.close();
                }
              })
          .get();
      Task.joinAll(readers);
      assertThat(channel.isOpen()).isFalse();
    }
  }

  @FileApi.Each
  void aFullDeviceSaysSo(FileApi api) throws Exception {
    try (OutputStream out = api.openToWrite(Path.of("/dev/full"))) {
      for (int length : new int[] {1, 1 << 20}) {
        assertThatThrownBy(() -> out.write(new byte[length]))
            .isExactlyInstanceOf(IOException.class)
            .hasMessage("No space left on device");
      }
    }
  }

  @FileApi.Each
  void devicesAndProcAreRead(FileApi api) throws Exception {
    try (InputStream zero = api.openToRead(Path.of("/dev/zero"));
        InputStream nothing = api.openToRead(Path.of("/dev/null"));
        InputStream status = api.openToRead(Path.of("/proc/self/status"))) {
      Payload.check(zero.readNBytes(100_000), new byte[100_000]);
      assertThat(nothing.read()).isEqualTo(-1);
      assertThat(new String(status.readAllBytes(), UTF_8))
          .contains("\nPid:\t" + ProcessHandle.current().pid() + "\n");
    }
  }

  @Test
  void errorsOfTheKernelKeepTheirText() throws Exception {
    try (FileChannel directory = FileChannel.open(folder.name().getParent());
        FileChannel device = FileChannel.open(Path.of("/dev/null"), WRITE)) {
      assertThatThrownBy(() -> directory.read(ByteBuffer.allocate(8)))
          .isExactlyInstanceOf(IOException.class)
          .hasMessage("Is a directory");
      directory.force(true);
      assertThatThrownBy(() -> device.force(true))
          .isExactlyInstanceOf(IOException.class)
          .hasMessage("Invalid argument");
    }
  }

  @FileApi.Each
  void aFifoGivesShortReadsAndThenItsEnd(FileApi api) throws Exception {
    Path fifo = Libc.fifo(folder.name());
    byte[] bulk = Payload.of(2, 300_000);
    Semaphore firstPartRead = new Semaphore(0);
    Task<Void> writer =
        Task.goPlatform(
            () -> {
              try (OutputStream out = new FileOutputStream(fifo.toFile())) {
                Thread.sleep(5);
                out.write(new byte[3]);
                firstPartRead.acquire();
                out.write(bulk);
              }
            });
    try (InputStream in = api.openToRead(fifo)) {
      assertThat(in.read(new byte[100])).isEqualTo(3);
      firstPartRead.release();
      Payload.check(in.readNBytes(bulk.length), bulk);
      assertThat(in.read()).isEqualTo(-1);
    }
    writer.get();
  }

  @FileApi.Each
  void aWriteToAFifoWaitsForRoom(FileApi api) throws Exception {
    Path fifo = Libc.fifo(folder.name());
    byte[] bulk = Payload.of(3, 300_000);
    Task<byte[]> reader =
        Task.platform(
            () -> {
              try (InputStream in = new DataInputStream(new FileInputStream(fifo.toFile()))) {
                Thread.sleep(5);
                return in.readAllBytes();
              }
            });
    try (OutputStream out = api.openToWrite(fifo)) {
      out.write(bulk);
    }
    Payload.check(reader.get(), bulk);
  }

  @Test
  void aCloseDuringAChannelsReadOfAFifoLosesNoByte() throws Exception {
    Path fifo = Libc.fifo(folder.name());
    try (RandomAccessFile other = new RandomAccessFile(fifo.toFile(), "rw")) {
      FileChannel channel = FileChannel.open(fifo);
      ByteBuffer buffer = ByteBuffer.allocate(8);
      Task<Integer> reader = Task.green(() -> channel.read(buffer));
      Task.goPlatform(
              () -> {
                Thread.sleep(20);
                // The JDK cannot break a virtual thread out of a file read, so the close waits for
                // it.
                Task<Void> closer = Task.goPlatform(channel::close);
                Task.await("the close begins", () -> !channel.isOpen());
                other.write(7);
                closer.get();
              })
          .get();
      try {
        assertThat(reader.get()).isEqualTo(1);
        assertThat(buffer.get(0)).isEqualTo((byte) 7);
      } catch (ClosedChannelException closedBeforeTheRead) {
        assertThat(other.read()).isEqualTo(7);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aReadThatWaitsOnAFifoKeepsItsLock(boolean lockedDuringTheRead) throws Exception {
    Path fifo = Libc.fifo(folder.name());
    try (RandomAccessFile file = new RandomAccessFile(fifo.toFile(), "rw")) {
      Task.Body lock = () -> assertThat(file.getChannel().tryLock()).isNotNull();
      if (!lockedDuringTheRead) {
        lock.run();
      }
      Task<Void> writer =
          Task.goPlatform(
              () -> {
                Thread.sleep(20);
                if (lockedDuringTheRead) {
                  lock.run();
                }
                file.write(7);
              });
      assertThat(file.read()).isEqualTo(7);
      writer.get();
      assertThat(Files.readString(Path.of("/proc/locks")))
          .contains(":" + Files.getAttribute(fifo, "unix:ino") + " ");
    }
  }

  /** In a child, which leads no session and so cannot acquire the terminal as its own. */
  @Test
  void aTerminalsTimedReadReturns() throws Exception {
    assumeTrue(Files.isWritable(Path.of("/dev/ptmx")), "there are no pseudo-terminals");
    Run.inChildJvm(List.of(), TimedTerminal.class).succeeded();
  }

  static final class TimedTerminal {
    private static final int O_RDWR = 2;

    public static void main(String[] arguments) throws Exception {
      int master = Libc.call("posix_openpt", O_RDWR);
      assertThat(Libc.call("unlockpt", master)).isZero();
      var name = Arena.global().allocate(64);
      assertThat(Libc.call("ptsname_r", master, name.address(), name.byteSize())).isZero();
      String terminal = name.getString(0);
      try (InputStream in = new FileInputStream(terminal)) {
        ChildProcess.of("stty", "-F", terminal, "-icanon", "min", "0", "time", "1")
            .run()
            .succeeded();
        assertThat(Task.green(in::read).get()).isEqualTo(-1);
      }
    }
  }

  @Test
  void aWriteOverTheFileSizeLimitIsShortAndThenFails() throws Exception {
    Run.inChildJvm(List.of(), SizeLimit.class, folder.name().toString()).succeeded();
  }

  static final class SizeLimit {
    private static final int RLIMIT_FSIZE = 1;
    private static final int LIMIT = 200_000;

    public static void main(String[] arguments) throws Exception {
      Path file = Path.of(arguments[0]);
      try (Arena arena = Arena.ofConfined()) {
        assertThat(
                Libc.call(
                    "setrlimit",
                    RLIMIT_FSIZE,
                    arena.allocateFrom(JAVA_LONG, LIMIT, LIMIT).address()))
            .isZero();
      }
      Task.go(
              () -> {
                try (FileChannel channel = FileChannel.open(file, CREATE, WRITE, DSYNC)) {
                  ByteBuffer buffer = ByteBuffer.allocate(2 * LIMIT);
                  assertThat(channel.write(buffer)).isEqualTo(LIMIT);
                  assertThat(channel.position()).isEqualTo(buffer.position()).isEqualTo(LIMIT);
                  assertThatThrownBy(() -> channel.write(buffer))
                      .isExactlyInstanceOf(IOException.class)
                      .hasMessage("File too large");
                }
                try (RandomAccessFile out = new RandomAccessFile(file.toFile(), "rwd")) {
                  assertThatThrownBy(() -> out.write(new byte[2 * LIMIT]))
                      .isExactlyInstanceOf(IOException.class)
                      .hasMessage("File too large");
                  assertThat(out.getFilePointer()).isEqualTo(LIMIT);
                }
                try (OutputStream out = new FileOutputStream(file.toFile())) {
                  assertThatThrownBy(() -> out.write(new byte[2 * LIMIT]))
                      .isExactlyInstanceOf(IOException.class)
                      .hasMessage("File too large");
                }
                assertThat(file).hasSize(LIMIT);
              })
          .get();
    }
  }

  @Test
  @AgentOnly // On stock the read and the close would race on two carriers.
  void aFifoReadNeverGetsTheBytesOfItsNumbersNextFile() throws Exception {
    Path fifo = Libc.fifo(folder.name());
    Path other = folder.cached("other".getBytes(UTF_8));
    for (int round = 0; round < 20; round++) {
      try (RandomAccessFile feed = new RandomAccessFile(fifo.toFile(), "rw")) {
        InputStream in = new FileInputStream(fifo.toFile());
        Task<InputStream> reopener =
            Task.green(
                () -> {
                  in.close();
                  InputStream next = new FileInputStream(other.toFile());
                  feed.write(1);
                  return next;
                });
        try {
          assertThat(in.read()).isEqualTo(1);
        } catch (IOException closedFirst) {
          assertThat(closedFirst.getMessage()).isIn("Stream Closed", "Bad file descriptor");
        }
        try (InputStream next = reopener.get()) {
          assertThat(next.readAllBytes()).asString(UTF_8).isEqualTo("other");
        }
      }
    }
  }
}
