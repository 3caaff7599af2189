package io.lazyloop.behaviour;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.PortUnreachableException;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousCloseException;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.DatagramChannel;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** Datagrams keep their boundaries and senders; a short one says nothing about the next. */
@Behaviour
@AlsoInCrowd
class DatagramIT {
  private static DatagramChannel open() throws IOException {
    return DatagramChannel.open().bind(Loopback.ANY_PORT);
  }

  @Test
  void aBurstKeepsItsBoundariesAndSender() throws Exception {
    try (DatagramChannel receiver = open();
        DatagramChannel sender = open()) {
      Task<Void> reader =
          Task.go(
                  () -> {
                    for (int length = 0; length < 30; length++) {
                      ByteBuffer buffer = ByteBuffer.allocate(100);
                      assertThat(receiver.receive(buffer)).isEqualTo(sender.getLocalAddress());
                      Payload.check(Payload.filledPart(buffer), Payload.of(length, length));
                    }
                  })
              .blocked();
      for (int length = 0; length < 30; length++) {
        sender.send(ByteBuffer.wrap(Payload.of(length, length)), receiver.getLocalAddress());
      }
      reader.get();
    }
  }

  @Test
  void aConnectedChannelReadsShortAndTruncatedDatagrams() throws Exception {
    try (DatagramChannel receiver = open();
        DatagramChannel sender = open()) {
      receiver.connect(sender.getLocalAddress());
      sender.connect(receiver.getLocalAddress());
      Task<Void> reader =
          Task.go(
                  () -> {
                    assertThat(receiver.read(ByteBuffer.allocate(4))).isEqualTo(1);
                    assertThat(receiver.read(ByteBuffer.allocate(4))).isEqualTo(4);
                    assertThat(receiver.read(ByteBuffer.allocate(4))).isEqualTo(2);
                  })
              .blocked();
      for (int length : new int[] {1, 9, 2}) {
        sender.write(ByteBuffer.allocate(length));
      }
      reader.get();
    }
  }

  @Test
  void aSocketOutlivesATimeoutAndEndsOnClose() throws Exception {
    DatagramSocket socket = new DatagramSocket(Loopback.ANY_PORT);
    DatagramPacket packet = new DatagramPacket(new byte[8], 8);
    socket.setSoTimeout(5);
    assertThatThrownBy(() -> socket.receive(packet))
        .isExactlyInstanceOf(SocketTimeoutException.class)
        .hasMessage("Receive timed out");
    socket.setSoTimeout(0);
    Task<Void> receiver = Task.go(() -> socket.receive(packet)).blocked();
    socket.send(new DatagramPacket(new byte[0], 0, socket.getLocalSocketAddress()));
    receiver.get();
    assertThat(packet.getLength()).isZero();
    receiver = Task.go(() -> socket.receive(packet)).blocked();
    socket.close();
    assertThat(receiver.failure())
        .isExactlyInstanceOf(SocketException.class)
        .hasMessage("Socket closed");
  }

  @Test
  void closeAndInterruptEndAReceive() throws Exception {
    DatagramChannel closed = open();
    Task<SocketAddress> receiver =
        Task.green(() -> closed.receive(ByteBuffer.allocate(8))).blocked();
    closed.close();
    assertThat(receiver.failure()).isExactlyInstanceOf(AsynchronousCloseException.class);
    try (DatagramChannel channel = open();
        DatagramSocket socket = new DatagramSocket(Loopback.ANY_PORT)) {
      assertThat(InterruptIT.interruptDuring(() -> channel.receive(ByteBuffer.allocate(8))))
          .isExactlyInstanceOf(ClosedByInterruptException.class);
      if (Transport.SOCKET.heedsInterrupts()) {
        DatagramPacket packet = new DatagramPacket(new byte[8], 8);
        assertThat(InterruptIT.interruptDuring(() -> socket.receive(packet)))
            .isExactlyInstanceOf(SocketException.class)
            .hasMessage("Closed by interrupt");
      }
    }
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void anUnreachablePortEndsARead() throws Exception {
    try (DatagramChannel channel = open();
        DatagramChannel deaf = open()) {
      // Connected elsewhere, it holds its port but takes nothing from the channel.
      deaf.connect(deaf.getLocalAddress());
      channel.connect(deaf.getLocalAddress());
      Task<Integer> reader = Task.green(() -> channel.read(ByteBuffer.allocate(8))).blocked();
      channel.write(ByteBuffer.allocate(1));
      assertThat(reader.failure()).isExactlyInstanceOf(PortUnreachableException.class);
    }
  }

  @Test
  void aChannelStillWakesAfterADisconnect() throws Exception {
    try (DatagramChannel receiver = open();
        DatagramChannel sender = open()) {
      for (int round = 0; round < 2; round++) {
        Task<SocketAddress> reader =
            Task.green(() -> receiver.receive(ByteBuffer.allocate(8))).blocked();
        sender.send(ByteBuffer.allocate(1), receiver.getLocalAddress());
        assertThat(reader.get()).isEqualTo(sender.getLocalAddress());
        receiver.connect(sender.getLocalAddress()).disconnect();
      }
    }
  }
}
