package io.lazyloop.behaviour;

import static java.nio.channels.SelectionKey.OP_READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.lang.foreign.Arena;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousSocketChannel;
import java.nio.channels.FileChannel;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What only channels have: modes, buffers of every kind, and transfers to and from files. */
@Behaviour
@AlsoInCrowd
class ChannelIT {
  @Test
  void theBlockingModeSwitchesBackAndForth() throws Exception {
    try (Link link = Transport.HEAP_CHANNEL.connect()) {
      SocketChannel channel = link.near().channel();
      for (int round = 0; round < 3; round++) {
        link.afterShortRead();
        channel.configureBlocking(false);
        assertThat(channel.read(ByteBuffer.allocate(8))).isZero();
        link.far().writeByte(round);
        Task.await("the byte is read", () -> channel.read(ByteBuffer.allocate(8)) == 1);
        channel.configureBlocking(true);
      }
    }
  }

  @Test
  void aNonBlockingReadSeesWhatASelectorSaw() throws Exception {
    try (Link link = Transport.HEAP_CHANNEL.connect().afterShortRead();
        Selector selector = Selector.open()) {
      SocketChannel channel = link.near().channel();
      channel.configureBlocking(false).register(selector, OP_READ);
      for (int round = 0; round < 20; round++) {
        link.far().writeByte(round);
        assertThat(selector.select(_ -> {})).isEqualTo(1);
        assertThat(channel.read(ByteBuffer.allocate(8))).isEqualTo(1);
      }
    }
  }

  @Test
  void aNonBlockingWriteStopsWhenTheConnectionIsFull() throws Exception {
    try (Link link = Transport.HEAP_CHANNEL.connect().afterShortRead()) {
      byte[] message = Payload.of(1, Link.OVERFILL_BYTES);
      ByteBuffer buffer = ByteBuffer.wrap(message);
      SocketChannel channel = link.near().channel();
      channel.configureBlocking(false);
      while (channel.write(buffer) > 0) {
        assertThat(buffer.hasRemaining()).isTrue();
      }
      channel.configureBlocking(true);
      Task<byte[]> reader = Task.green(() -> link.far().readFully(message.length));
      while (buffer.hasRemaining()) {
        int before = buffer.position();
        assertThat(channel.write(buffer)).isPositive().isEqualTo(buffer.position() - before);
      }
      Payload.check(reader.get(), message);
    }
  }

  @Test
  void positionsAndLimitsOfSlicesAreRespected() throws Exception {
    try (Link link = Transport.HEAP_CHANNEL.connect()) {
      byte[] backing = new byte[10];
      ByteBuffer target = ByteBuffer.wrap(backing).slice(2, 7).position(1).limit(4);
      Task<Integer> reader = Task.green(() -> link.near().channel().read(target)).blocked();
      ByteBuffer source =
          ByteBuffer.wrap(new byte[] {1, 2, 3, 4, 5, 6, 7, 8})
              .slice(1, 7)
              .position(1)
              .limit(6)
              .asReadOnlyBuffer();
      assertThat(link.far().channel().write(source)).isEqualTo(5);
      assertThat(source.position()).isEqualTo(6);
      assertThat(reader.get()).isEqualTo(3);
      assertThat(target.position()).isEqualTo(4);
      assertThat(backing).containsExactly(0, 0, 0, 3, 4, 5, 0, 0, 0, 0);
    }
  }

  @Test
  void unusableBuffersAreRefusedWithoutWaiting() throws Exception {
    try (Link link = Transport.HEAP_CHANNEL.connect().afterShortRead()) {
      SocketChannel channel = link.near().channel();
      assertThatThrownBy(() -> channel.read(ByteBuffer.allocate(8).asReadOnlyBuffer()))
          .isExactlyInstanceOf(IllegalArgumentException.class)
          .hasMessage("Read-only buffer");
      ByteBuffer freed;
      try (Arena arena = Arena.ofConfined()) {
        ByteBuffer confined = arena.allocate(8).asByteBuffer();
        assertThat(Task.green(() -> channel.read(confined)).failure())
            .isExactlyInstanceOf(WrongThreadException.class);
        assertThat(Task.green(() -> channel.write(confined)).failure())
            .isExactlyInstanceOf(WrongThreadException.class);
        freed = confined;
      }
      assertThatThrownBy(() -> channel.read(freed))
          .isExactlyInstanceOf(IllegalStateException.class);
      assertThatThrownBy(() -> channel.write(freed))
          .isExactlyInstanceOf(IllegalStateException.class);
      link.afterShortRead();
    }
  }

  @Test
  @OnVirtualThreads // A platform thread's read keeps the arena open.
  void aBufferFreedUnderAWaitingReadIsNotWritten() throws Exception {
    try (Link link = Transport.HEAP_CHANNEL.connect()) {
      Arena arena = Arena.ofShared();
      ByteBuffer buffer = arena.allocate(8).asByteBuffer();
      Task<Integer> reader = Task.green(() -> link.near().channel().read(buffer)).blocked();
      Task.await("the arena closes", () -> catchThrowable(arena::close) == null);
      link.far().writeByte(3);
      assertThat(reader.failure()).isExactlyInstanceOf(IllegalStateException.class);
      assertThat(link.near().readLoneByte()).isEqualTo(3);
    }
  }

  @Test
  void aFileIsTransferredThroughAConnection(@TempDir Path folder) throws Exception {
    byte[] content = Payload.of(2, Link.OVERFILL_BYTES);
    Path source = Files.write(Files.createTempFile(folder, "source", ""), content);
    Path copy = Files.createTempFile(folder, "copy", "");
    try (Link link = Transport.HEAP_CHANNEL.connect().afterShortRead();
        FileChannel from = FileChannel.open(source);
        FileChannel to = FileChannel.open(copy, WRITE)) {
      Task<Void> receiver =
          Task.go(
                  () -> {
                    for (long at = 0; at < content.length; ) {
                      at += to.transferFrom(link.far().channel(), at, content.length - at);
                    }
                  })
              .blocked();
      for (long at = 0; at < content.length; ) {
        long sent = from.transferTo(at, content.length - at, link.near().channel());
        if (sent == 0) {
          Thread.sleep(1);
        }
        at += sent;
      }
      receiver.get();
    }
    Payload.check(Files.readAllBytes(copy), content);
  }

  @Test
  void anAsynchronousChannelCompletesItsFutures() throws Exception {
    try (ServerSocket listener = Loopback.listen();
        AsynchronousSocketChannel channel = AsynchronousSocketChannel.open()) {
      channel.connect(listener.getLocalSocketAddress()).get();
      try (Socket peer = listener.accept()) {
        Task<Integer> reader =
            Task.green(() -> channel.read(ByteBuffer.allocate(8)).get()).blocked();
        peer.getOutputStream().write(new byte[3]);
        assertThat(reader.get()).isEqualTo(3);
      }
    }
  }
}
