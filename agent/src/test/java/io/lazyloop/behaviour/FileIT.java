package io.lazyloop.behaviour;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.DSYNC;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.io.SyncFailedException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.NonWritableChannelException;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Regular files give the same bytes, positions and exceptions, cached or not. */
@Behaviour
class FileIT {
  private static final int PAGE = 4096;

  /** From JDK 27 a stream on a channel moves no more than this in one system call. */
  private static final int STREAM_CAP = 128 * 1024;

  private static final boolean STREAMS_ARE_CAPPED = Runtime.version().feature() >= 27;

  private final byte[] content = Payload.of(1, 300_001);
  @AutoClose private final DiskFolder folder = new DiskFolder();

  @FileApi.Each
  @AlsoInCrowd
  void whatIsWrittenIsReadBackFromTheDisk(FileApi api) throws Exception {
    Path file = folder.name();
    try (OutputStream out = api.openToWrite(file)) {
      out.write(content[0]);
      out.write(content, 1, 100);
      out.write(content, 101, 0);
      out.write(content, 101, content.length - 101);
    }
    Libc.evict(file);
    try (InputStream in = api.openToRead(file)) {
      assertThat(in.read()).isEqualTo(content[0] & 0xff);
      Payload.check(in.readAllBytes(), Arrays.copyOfRange(content, 1, content.length));
      assertThat(in.read()).isEqualTo(-1);
      assertThat(in.read(new byte[1], 0, 0)).isZero();
    }
  }

  @FileApi.Each
  void aReadOfAPartlyCachedFileIsNotShort(FileApi api) throws Exception {
    Path file = folder.cold(content);
    try (RandomAccessFile warmer = new RandomAccessFile(file.toFile(), "rw");
        InputStream in = api.openToRead(file)) {
      // Writing whole pages caches them and starts no read-ahead.
      warmer.write(content, 0, 2 * PAGE);
      byte[] bytes = new byte[content.length + 10];
      int whole = api == FileApi.FILES && STREAMS_ARE_CAPPED ? STREAM_CAP : content.length;
      assertThat(in.read(bytes, 3, content.length + 7)).isEqualTo(whole);
      Payload.check(Arrays.copyOfRange(bytes, 3, whole + 3), Arrays.copyOf(content, whole));
    }
  }

  @FileApi.Each
  void aFileThatGrowsIsReadPastItsFormerEnd(FileApi api) throws Exception {
    Path file = folder.cached(new byte[0]);
    try (InputStream in = api.openToRead(file)) {
      assertThat(in.read(new byte[8])).isEqualTo(-1);
      Files.write(file, new byte[] {1, 2}, APPEND);
      assertThat(in.readNBytes(8)).containsExactly(1, 2);
    }
  }

  @FileApi.Each
  void threadsThatShareAPositionReadEachBlockOnce(FileApi api) throws Exception {
    int blocks = 256;
    ByteBuffer numbered = ByteBuffer.allocate(blocks * PAGE);
    IntStream.range(0, blocks).forEach(block -> numbered.putInt(block * PAGE, block));
    Queue<Integer> seen = new ConcurrentLinkedQueue<>();
    try (InputStream in = api.openToRead(folder.cold(numbered.array()))) {
      Task.inParallel(
          16,
          _ -> {
            byte[] block = new byte[PAGE];
            for (int count; (count = in.read(block)) != -1; ) {
              assertThat(count).isEqualTo(PAGE);
              seen.add(ByteBuffer.wrap(block).getInt());
            }
          });
    }
    assertThat(seen.stream().sorted()).isEqualTo(IntStream.range(0, blocks).boxed().toList());
  }

  @FileApi.Each
  void threadsThatShareAPositionOverwriteNothing(FileApi api) throws Exception {
    Path file = folder.name();
    try (OutputStream out = api.openToWrite(file)) {
      Task.inParallel(8, number -> writeRecords(out, number));
    }
    checkRecords(file, 8);
  }

  @Test
  void appendersOverwriteNothing() throws Exception {
    Path file = folder.cached(new byte[0]);
    Task.inParallel(
        8,
        number -> {
          try (OutputStream out =
              number % 2 == 0 || (STREAMS_ARE_CAPPED && recordLength(number) > STREAM_CAP)
                  ? new FileOutputStream(file.toFile(), true)
                  : Files.newOutputStream(file, APPEND)) {
            writeRecords(out, number);
          }
        });
    checkRecords(file, 8);
  }

  @Test
  void aStreamItsChannelAndItsDescriptorShareOnePosition() throws Exception {
    Path path = folder.cold(content);
    try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
      FileInputStream in = new FileInputStream(file.getFD());
      assertThat(file.read(new byte[10])).isEqualTo(10);
      assertThat(file.getChannel().position()).isEqualTo(10);
      assertThat(in.skip(200_000)).isEqualTo(200_000);
      assertThat(in.read()).isEqualTo(content[200_010] & 0xff);
      assertThat(file.getChannel().read(ByteBuffer.allocate(9))).isEqualTo(9);
      assertThat(file.getChannel().read(ByteBuffer.allocate(9), 100_000)).isEqualTo(9);
      assertThat(file.getChannel().write(ByteBuffer.allocate(9), 50_000)).isEqualTo(9);
      new FileOutputStream(file.getFD()).write(new byte[5]);
      assertThat(file.getFilePointer()).isEqualTo(200_025);
      assertThat(in.available()).isEqualTo(content.length - 200_025);
      in.close();
      assertThatThrownBy(file::read)
          .isExactlyInstanceOf(IOException.class)
          .hasMessage("Stream Closed");
    }
  }

  @Test
  @AlsoInCrowd
  void positionalReadsOfAColdFileRunAtOnce() throws Exception {
    try (FileChannel channel = FileChannel.open(folder.cold(content))) {
      Task.inParallel(
          64,
          number -> {
            int from = number * 4_600;
            ByteBuffer buffer =
                number % 2 == 0 ? ByteBuffer.allocate(5000) : ByteBuffer.allocateDirect(5000);
            assertThat(channel.read(buffer, from)).isEqualTo(5000);
            Payload.check(
                Payload.filledPart(buffer), Arrays.copyOfRange(content, from, from + 5000));
          });
      assertThat(channel.position()).isZero();
    }
  }

  @Test
  void positionsBeyondFourGigabytesWork() throws Exception {
    long far = (1L << 32) + 12_345;
    Path file = folder.name();
    try (FileChannel channel =
        FileChannel.open(
            file, StandardOpenOption.CREATE_NEW, StandardOpenOption.SPARSE, READ, WRITE)) {
      channel.write(ByteBuffer.wrap(new byte[] {1, 2}), far);
      Libc.evict(file);
      ByteBuffer buffer = ByteBuffer.allocate(8);
      assertThat(channel.read(buffer, far - 1)).isEqualTo(3);
      assertThat(Payload.filledPart(buffer)).containsExactly(0, 1, 2);
      assertThat(channel.read(buffer, far + 2)).isEqualTo(-1);
    }
  }

  @FileApi.Each
  void onlyChannelsHeedAPendingInterrupt(FileApi api) throws Exception {
    try (InputStream in = api.openToRead(folder.cold(content));
        OutputStream out = api.openToWrite(folder.name())) {
      Thread.currentThread().interrupt();
      if (api.isInterruptible()) {
        assertThatThrownBy(in::read).isExactlyInstanceOf(ClosedByInterruptException.class);
        assertThatThrownBy(() -> out.write(content))
            .isExactlyInstanceOf(ClosedByInterruptException.class);
      } else {
        Payload.check(in.readNBytes(content.length), content);
        out.write(content);
      }
      assertThat(Thread.interrupted()).isTrue();
    }
  }

  @FileApi.Each
  void interruptsDuringColdReadsLoseNoBytes(FileApi api) throws Exception {
    Path file = folder.cold(content);
    try (InputStream in = api.openToRead(file)) {
      Task<Void> reader =
          Task.go(
              () -> {
                for (int from = 0; from < 300_000; from += 30_000) {
                  Thread.interrupted();
                  Libc.evict(file);
                  Payload.check(
                      in.readNBytes(30_000), Arrays.copyOfRange(content, from, from + 30_000));
                }
              });
      Task.goPlatform(
              () -> {
                while (!reader.isDone()) {
                  reader.thread().interrupt();
                  LockSupport.parkNanos(20_000);
                }
              })
          .get();
      Throwable thrown = catchThrowable(reader::get);
      // A channel's read may return its bytes and leave the channel closed for the next.
      assertThat(
              thrown == null || (api.isInterruptible() && thrown instanceof ClosedChannelException))
          .as("%s", thrown)
          .isTrue();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"FILES", "HEAP_CHANNEL", "DIRECT_CHANNEL"})
  void aCloseDuringColdReadsNeverShowsTheNextFilesBytes(FileApi api) throws Exception {
    Path other = folder.cached(new byte[content.length]);
    Path file = folder.cached(content);
    for (int round = 0; round < 8; round++) {
      Libc.evict(file);
      InputStream in = api.openToRead(file);
      Task<byte[]> reader = Task.green(() -> in.readNBytes(content.length));
      LockSupport.parkNanos(round * 20_000L);
      in.close();
      try (InputStream sameNumber = api.openToRead(other)) {
        try {
          Payload.check(reader.get(), content);
        } catch (ClosedChannelException closedFirst) {
          assertThat(closedFirst).isNotInstanceOf(ClosedByInterruptException.class);
        }
        Payload.check(sameNumber.readAllBytes(), new byte[content.length]);
      }
    }
  }

  @Test
  void closingAChannelThatManyThreadsReadEndsThemAllAndShowsNoOtherFile() throws Exception {
    Path file = folder.cached(content);
    Path other = folder.cached(new byte[content.length]);
    for (int round = 0; round < 20; round++) {
      FileChannel shared = FileChannel.open(file);
      CountDownLatch busy = new CountDownLatch(2_000);
      Task.Body reader =
          () -> {
            ByteBuffer buffer = ByteBuffer.allocate(16);
            while (shared.read(buffer.clear(), 0) > 0) {
              Payload.check(buffer.array(), Arrays.copyOf(content, 16));
              busy.countDown();
            }
          };
      List<Task<Void>> readers = List.of(Task.go(reader), Task.go(reader), Task.goPlatform(reader));
      Task.goPlatform(
              () -> {
                busy.await();
                shared.close();
                try (FileChannel sameNumber = FileChannel.open(other)) {
                  for (Task<Void> ended : readers) {
                    assertThat(ended.failure()).isInstanceOf(ClosedChannelException.class);
                  }
                  assertThat(sameNumber.position()).isZero();
                }
              })
          .get();
    }
  }

  @FileApi.Each
  void aClosedFileIsRefused(FileApi api) throws Exception {
    InputStream in = api.openToRead(folder.cached(content));
    OutputStream out = api.openToWrite(folder.name());
    in.close();
    out.close();
    for (Throwable thrown :
        List.of(
            catchThrowable(() -> in.read(new byte[8])), catchThrowable(() -> out.write(content)))) {
      assertThat(thrown)
          .hasToString(
              api == FileApi.STREAM || api == FileApi.RANDOM_ACCESS
                  ? "java.io.IOException: Stream Closed"
                  : "java.nio.channels.ClosedChannelException");
    }
  }

  @Test
  void badArgumentsAreRefused() throws Exception {
    Path path = folder.cold(content);
    try (FileInputStream in = new FileInputStream(path.toFile());
        RandomAccessFile file = new RandomAccessFile(path.toFile(), "r")) {
      assertThatThrownBy(() -> in.read(new byte[4], 2, 3))
          .isExactlyInstanceOf(IndexOutOfBoundsException.class);
      assertThatThrownBy(() -> file.read(new byte[4], 2, -1))
          .isExactlyInstanceOf(IndexOutOfBoundsException.class);
      assertThatThrownBy(() -> in.read(null, 0, 1)).isExactlyInstanceOf(NullPointerException.class);
      assertThatThrownBy(() -> file.write(content))
          .isExactlyInstanceOf(IOException.class)
          .hasMessage("Bad file descriptor");
      assertThatThrownBy(() -> in.getChannel().write(ByteBuffer.allocate(1)))
          .isExactlyInstanceOf(NonWritableChannelException.class);
      assertThatThrownBy(() -> in.getChannel().read(ByteBuffer.allocate(1), -1))
          .isExactlyInstanceOf(IllegalArgumentException.class);
      assertThat(in.getChannel().position()).isZero();
    }
  }

  @Test
  @AlsoInCrowd
  void syncsCompleteAndFailOnAClosedFile() throws Exception {
    Path path = folder.name();
    FileOutputStream out = new FileOutputStream(path.toFile());
    FileDescriptor descriptor = out.getFD();
    out.write(1);
    descriptor.sync();
    out.getChannel().force(false);
    Thread.currentThread().interrupt();
    descriptor.sync();
    assertThatThrownBy(() -> out.getChannel().force(true))
        .isExactlyInstanceOf(ClosedByInterruptException.class);
    assertThat(Thread.interrupted()).isTrue();
    assertThatThrownBy(descriptor::sync)
        .isExactlyInstanceOf(SyncFailedException.class)
        .hasMessage("sync failed");
    Files.write(path, new byte[] {2}, APPEND, DSYNC);
    try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rws")) {
      file.seek(2);
      file.write(3);
      assertThat(file.getFilePointer()).isEqualTo(3);
    }
    assertThat(Files.readAllBytes(path)).containsExactly(1, 2, 3);
  }

  @Test
  void aPinnedThreadReadsAColdFile() throws Exception {
    Path file = folder.cold(content);
    Pinned.run(() -> Payload.check(Files.readAllBytes(file), content));
  }

  @Test
  void locksAndMappingsWork() throws Exception {
    try (FileChannel channel = FileChannel.open(folder.cold(content), READ, WRITE);
        FileLock lock = channel.lock();
        Arena arena = Arena.ofConfined()) {
      assertThat(lock.isValid()).isTrue();
      assertThatThrownBy(channel::tryLock).isExactlyInstanceOf(OverlappingFileLockException.class);
      MemorySegment mapped = channel.map(FileChannel.MapMode.READ_WRITE, 0, PAGE, arena);
      assertThat(channel.read(mapped.asByteBuffer(), 200_000)).isEqualTo(PAGE);
      Payload.check(
          mapped.toArray(JAVA_BYTE), Arrays.copyOfRange(content, 200_000, 200_000 + PAGE));
    }
  }

  /** Writes ten records filled with the number, small ones and large. */
  private static void writeRecords(OutputStream out, int number) throws IOException {
    byte[] record = new byte[recordLength(number)];
    Arrays.fill(record, (byte) number);
    for (int i = 0; i < 10; i++) {
      out.write(record);
    }
  }

  private static void checkRecords(Path file, int writers) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    int[] records = new int[writers];
    for (int at = 0; at < bytes.length; at += recordLength(bytes[at])) {
      byte[] expected = new byte[recordLength(bytes[at])];
      Arrays.fill(expected, bytes[at]);
      Payload.check(Arrays.copyOfRange(bytes, at, at + expected.length), expected);
      records[bytes[at]]++;
    }
    assertThat(records).containsOnly(10);
  }

  private static int recordLength(int number) {
    return number < 4 ? 50 : 150_000;
  }
}
