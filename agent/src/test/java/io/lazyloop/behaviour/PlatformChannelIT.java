package io.lazyloop.behaviour;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lazyloop.testkit.ChildJvm;
import io.lazyloop.testkit.ChildProcess;
import java.io.RandomAccessFile;
import java.lang.foreign.Arena;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousCloseException;
import java.nio.channels.Channels;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.FileLockInterruptionException;
import java.nio.channels.GatheringByteChannel;
import java.nio.channels.Pipe;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A platform thread's call on a blocking channel does all its work, and a close or an interrupt
 * ends it. A virtual thread's may stop short, or not end.
 */
@Behaviour
@OnPlatformThreads
@EnabledOnOs(OS.LINUX)
class PlatformChannelIT {
  private static final byte[] MESSAGE = Payload.of(1, 2 * Link.OVERFILL_BYTES);

  @TempDir private Path folder;

  private record Ends(GatheringByteChannel sink, ReadableByteChannel source)
      implements AutoCloseable {
    byte[] read(int length) throws Exception {
      return Channels.newInputStream(source).readNBytes(length);
    }

    @Override
    public void close() throws Exception {
      sink.close();
      source.close();
    }
  }

  private Ends open(String kind) throws Exception {
    if (kind.equals("pipe")) {
      Pipe pipe = Pipe.open();
      return new Ends(pipe.sink(), pipe.source());
    }
    if (kind.equals("fifo")) {
      Path fifo = Libc.fifo(folder.resolve("fifo"));
      return new Ends(FileChannel.open(fifo, READ, WRITE), FileChannel.open(fifo));
    }
    SocketChannel[] pair = kind.equals("tcp") ? Loopback.channels() : Loopback.unixChannels();
    return new Ends(pair[0], pair[1]);
  }

  @ParameterizedTest
  @ValueSource(strings = {"tcp", "unix", "pipe", "fifo"})
  void oneWriteSendsEverything(String kind) throws Exception {
    try (Ends ends = open(kind)) {
      sendsEverything(ends, Task.green(() -> writeAll(ends, ByteBuffer.wrap(MESSAGE))));
      sendsEverything(
          ends,
          Task.green(
              () -> {
                try (Arena arena = Arena.ofConfined()) {
                  return writeAll(
                      ends, arena.allocate(MESSAGE.length).asByteBuffer().put(0, MESSAGE));
                }
              }));
      sendsEverything(ends, Task.platform(() -> writeAll(ends, ByteBuffer.wrap(MESSAGE))));
    }
  }

  private static long writeAll(Ends ends, ByteBuffer source) throws Exception {
    int count = ends.sink.write(source);
    assertThat(source.remaining()).isZero();
    return count;
  }

  @ParameterizedTest
  @ValueSource(strings = {"tcp", "unix", "pipe", "fifo"})
  void oneGatheringWriteSendsEverything(String kind) throws Exception {
    int half = MESSAGE.length / 2;
    ByteBuffer[] parts = {
      ByteBuffer.allocate(5),
      ByteBuffer.wrap(MESSAGE, 0, 10),
      ByteBuffer.allocate(0),
      ByteBuffer.wrap(MESSAGE, 10, half - 10),
      ByteBuffer.allocateDirect(half).put(0, MESSAGE, half, half),
      ByteBuffer.allocate(0),
      ByteBuffer.allocate(5)
    };
    try (Ends ends = open(kind)) {
      sendsEverything(ends, Task.green(() -> ends.sink.write(parts, 1, 5)));
    }
    assertThat(parts).extracting(ByteBuffer::remaining).containsExactly(5, 0, 0, 0, 0, 0, 5);
  }

  @ParameterizedTest
  @ValueSource(strings = {"tcp", "unix", "pipe"})
  void oneTransferSendsEverythingToASlowPeer(String kind) throws Exception {
    try (Ends ends = open(kind);
        FileChannel file = openMessage()) {
      Callable<Long> transfer = () -> file.transferTo(0, Long.MAX_VALUE, ends.sink);
      sendsEverything(ends, Task.green(transfer));
      sendsEverything(ends, Task.platform(transfer));
      assertThat(file.position()).isZero();
    }
  }

  private static void sendsEverything(Ends ends, Task<Long> sender) throws Exception {
    PlatformSocketIT.awaitRest(sender.blocked());
    assertThat(sender.thread().getState()).isEqualTo(Thread.State.RUNNABLE);
    Payload.check(ends.read(MESSAGE.length), MESSAGE);
    assertThat(sender.get()).isEqualTo(MESSAGE.length);
  }

  @ParameterizedTest
  @CsvSource({"write, socket", "transfer, socket", "transfer, file"})
  void aCloseEndsACallWhichCountsWhatItSent(String call, String closed) throws Exception {
    try (Ends ends = open("tcp");
        FileChannel file = openMessage()) {
      Task<Long> sender =
          Task.green(
              () ->
                  call.equals("write")
                      ? ends.sink.write(ByteBuffer.wrap(MESSAGE))
                      : file.transferTo(0, MESSAGE.length, ends.sink));
      PlatformSocketIT.awaitRest(sender.blocked());
      (closed.equals("file") ? file : ends.sink).close();
      int sent = Math.toIntExact(sender.get());
      ends.sink.close();
      assertThat(sent).isBetween(1, MESSAGE.length - 1);
      Payload.check(ends.read(MESSAGE.length), Arrays.copyOf(MESSAGE, sent));
    }
  }

  @Test
  void anInterruptEndsATransferAndClosesBothChannels() throws Exception {
    try (Ends ends = open("tcp");
        FileChannel file = openMessage()) {
      assertThat(InterruptIT.interruptDuring(() -> file.transferTo(0, MESSAGE.length, ends.sink)))
          .isExactlyInstanceOf(ClosedByInterruptException.class);
      assertThat(file.isOpen()).isFalse();
      assertThat(ends.sink.isOpen()).isFalse();
      byte[] received = ends.read(MESSAGE.length);
      Payload.check(received, Arrays.copyOf(MESSAGE, received.length));
    }
  }

  private FileChannel openMessage() throws Exception {
    return FileChannel.open(Files.write(folder.resolve("message"), MESSAGE));
  }

  @Test
  void aUnixConnectWaitsForRoomInTheBacklog() throws Exception {
    var address = UnixDomainSocketAddress.of(folder.resolve("s"));
    try (var listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(address, 1);
        SocketChannel _ = SocketChannel.open(address);
        SocketChannel _ = SocketChannel.open(address)) {
      assertThat(InterruptIT.interruptDuring(() -> SocketChannel.open(address).close()))
          .isExactlyInstanceOf(ClosedByInterruptException.class);
      Task<SocketChannel> connector = Task.green(() -> SocketChannel.open(address)).blocked();
      listener.accept().close();
      try (SocketChannel connected = connector.get()) {
        assertThat(connected.isConnected()).isTrue();
      }
    }
  }

  @Test
  void aWaitForALockEndsOnAnInterruptACloseOrItsRelease() throws Exception {
    Path path = folder.resolve("lock");
    try (ChildProcess holder = ChildJvm.shortLived().main(Holder.class, path.toString()).start();
        FileChannel interrupted = FileChannel.open(path, CREATE, WRITE);
        FileChannel patient = FileChannel.open(path, WRITE)) {
      assertThat(holder.readLine()).isEqualTo("locked");
      assertThat(InterruptIT.interruptDuring(interrupted::lock))
          .isExactlyInstanceOf(FileLockInterruptionException.class);
      assertThat(interrupted.isOpen()).isFalse();

      FileChannel closed = FileChannel.open(path, WRITE);
      Task<FileLock> waiter = Task.<FileLock>green(closed::lock).blocked();
      awaitLockRequest(path);
      closed.close();
      assertThat(waiter.failure()).isExactlyInstanceOf(AsynchronousCloseException.class);

      waiter = Task.<FileLock>green(patient::lock).blocked();
      assertThat(waiter.thread().getState()).isEqualTo(Thread.State.RUNNABLE);
      holder.close();
      assertThat(waiter.get().isValid()).isTrue();
    }
  }

  private static void awaitLockRequest(Path path) throws Exception {
    String inode = ":" + Files.getAttribute(path, "unix:ino") + " ";
    Task.await(
        "the kernel has the request",
        () ->
            Files.readAllLines(Path.of("/proc/locks")).stream()
                .anyMatch(line -> line.contains("->") && line.contains(inode)));
  }

  static final class Holder {
    public static void main(String[] arguments) throws Exception {
      try (RandomAccessFile file = new RandomAccessFile(arguments[0], "rw");
          FileLock _ = file.getChannel().lock()) {
        System.out.println("locked");
        System.in.read();
      }
    }
  }

  @Test
  void anInterruptEndsAReadOrAWriteOfAFifo() throws Exception {
    try (Ends ends = open("fifo")) {
      assertThat(InterruptIT.interruptDuring(() -> ends.source.read(ByteBuffer.allocate(8))))
          .isExactlyInstanceOf(ClosedByInterruptException.class);
      assertThat(InterruptIT.interruptDuring(() -> ends.sink.write(ByteBuffer.wrap(MESSAGE))))
          .isExactlyInstanceOf(ClosedByInterruptException.class);
    }
  }

  @Test
  void aReadOfAFifoFillsConfinedBuffersOrEndsOnAClose() throws Exception {
    try (Ends ends = open("fifo")) {
      FileChannel source = (FileChannel) ends.source;
      Task<Void> reader =
          Task.go(
              () -> {
                try (Arena arena = Arena.ofConfined()) {
                  ByteBuffer[] parts = {ByteBuffer.allocate(1), arena.allocate(8).asByteBuffer()};
                  assertThat(source.read(parts)).isEqualTo(3);
                  assertThat(parts[0].get(0)).isEqualTo((byte) 1);
                  assertThat(parts[1].flip()).isEqualTo(ByteBuffer.wrap(new byte[] {2, 3}));
                }
              });
      reader.blocked();
      ends.sink.write(ByteBuffer.wrap(new byte[] {1, 2, 3}));
      reader.get();

      Task<Integer> closed = Task.green(() -> source.read(ByteBuffer.allocate(8))).blocked();
      source.close();
      assertThat(closed.failure()).isInstanceOf(ClosedChannelException.class);
      assertThatThrownBy(() -> source.read(ByteBuffer.allocate(8)))
          .isExactlyInstanceOf(ClosedChannelException.class);
    }
  }
}
