package io.lazyloop.behaviour;

import static java.nio.channels.SelectionKey.OP_ACCEPT;
import static java.nio.channels.SelectionKey.OP_READ;
import static java.nio.channels.SelectionKey.OP_WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import org.junit.jupiter.api.Test;

/** A virtual thread in a selector waits on the selector's own descriptor. */
@Behaviour
@AlsoInCrowd
class SelectorIT {
  @Test
  void readinessEndsASelectAndStaysUntilTheDataIsRead() throws Exception {
    try (Link link = Transport.HEAP_CHANNEL.connect();
        Selector selector = Selector.open()) {
      link.near().channel().configureBlocking(false).register(selector, OP_READ);
      for (int round = 0; round < 3; round++) {
        Task<Integer> select = Task.green(() -> selector.select(_ -> {})).blocked();
        link.far().writeByte(round);
        assertThat(select.get()).isEqualTo(1);
        assertThat(selector.select(_ -> {})).isEqualTo(1);
        assertThat(link.near().readLoneByte()).isEqualTo(round);
      }
    }
  }

  @Test
  void wakeupEndsTheCurrentSelectOrTheNext() throws Exception {
    try (Selector selector = Selector.open()) {
      for (int round = 0; round < 3; round++) {
        Task<Integer> select = Task.green(selector::select).blocked();
        selector.wakeup();
        assertThat(select.get()).isZero();
        assertThat(selector.wakeup().select()).isZero();
      }
    }
  }

  @Test
  void aSelectTimesOut() throws Exception {
    try (Selector selector = Selector.open()) {
      long start = System.nanoTime();
      assertThat(selector.select(10)).isZero();
      assertThat(System.nanoTime() - start).isGreaterThanOrEqualTo(10_000_000);
    }
  }

  @Test
  void anInterruptEndsASelectAndLeavesTheSelectorOpen() throws Exception {
    try (Selector selector = Selector.open()) {
      assertThat(InterruptIT.interruptDuring(selector::select)).isNull();
      assertThat(selector.isOpen()).isTrue();
    }
  }

  @Test
  void aNewSelectorOrSocketWithAClosedSelectorsNumberWakes() throws Exception {
    for (int round = 0; round < 4; round++) {
      Selector selector = Selector.open();
      Task<Throwable> select = Task.green(() -> catchThrowable(selector::select)).blocked();
      selector.close();
      Throwable thrown = select.get();
      assertThat(thrown == null || thrown instanceof ClosedSelectorException)
          .as("%s", thrown)
          .isTrue();
      if (round % 2 == 1) {
        Transport.SOCKET.connect().afterShortRead().close();
      }
    }
  }

  @Test
  void aSelectorAcceptsConnectsAndWrites() throws Exception {
    try (Selector selector = Selector.open();
        ServerSocketChannel listener = Loopback.listenChannel();
        SocketChannel client = SocketChannel.open()) {
      SelectionKey accept = listener.configureBlocking(false).register(selector, OP_ACCEPT);
      Task<Integer> select = Task.green(() -> selector.select(_ -> {})).blocked();
      SelectionKey key = client.configureBlocking(false).register(selector, 0);
      client.connect(listener.getLocalAddress());
      assertThat(select.get()).isEqualTo(1);
      accept.cancel();
      try (SocketChannel peer = listener.accept()) {
        Task.await("the connect ends", client::finishConnect);
        byte[] message = Payload.of(1, Link.OVERFILL_BYTES);
        client.setOption(StandardSocketOptions.SO_SNDBUF, Loopback.BUFFER_BYTES);
        Task<byte[]> reader =
            Task.green(() -> Channels.newInputStream(peer).readNBytes(message.length));
        key.interestOps(OP_WRITE);
        for (ByteBuffer buffer = ByteBuffer.wrap(message);
            buffer.hasRemaining();
            client.write(buffer)) {
          selector.select(_ -> {});
        }
        Payload.check(reader.get(), message);
      }
    }
  }

  @Test
  void aRegisteredChannelReallyClosesAtTheNextSelect() throws Exception {
    try (Link link = Transport.HEAP_CHANNEL.connect().afterShortRead();
        Selector selector = Selector.open()) {
      link.near().channel().configureBlocking(false).register(selector, OP_READ);
      selector.selectNow();
      link.near().close();
      selector.selectNow();
      assertThat(link.far().readLoneByte()).isEqualTo(-1);
      Transport.HEAP_CHANNEL.connect().afterShortRead().close();
    }
  }
}
