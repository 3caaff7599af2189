package io.lazyloop.behaviour;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.EOFException;
import java.io.IOException;
import java.net.SocketException;
import java.nio.channels.ClosedChannelException;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** Close, shutdown and reset wake whoever waits, with the JDK's result or exception. */
@Behaviour
@AlsoInCrowd
class CloseIT {
  private static final byte[] TOO_MUCH = new byte[Link.OVERFILL_BYTES];

  @Transport.Each
  void closeEndsARead(Transport transport) throws Exception {
    try (Link link = transport.connect()) {
      Task<Integer> reader = Task.green(link.near()::readLoneByte).blocked();
      link.near().close();
      transport.checkClosedDuring(reader.failure());
      assertThat(link.far().readLoneByte()).isEqualTo(-1);
      transport.checkClosedBefore(catchThrowable(link.near()::readLoneByte));
      transport.checkClosedBefore(catchThrowable(() -> link.near().writeByte(1)));
    }
  }

  @Transport.Each
  void closeByAPlatformThreadEndsAReadAndAWrite(Transport transport) throws Exception {
    try (Link link = transport.connect().afterShortRead()) {
      Task<Integer> reader = Task.green(link.near()::readLoneByte).blocked();
      Task<Void> writer = Task.go(() -> link.near().write(TOO_MUCH)).blocked();
      Task.goPlatform(link.near()::close).get();
      transport.checkClosedDuring(reader.failure());
      // A channel's writer may be between two short writes.
      assertThat(writer.failure())
          .isInstanceOf(
              transport.isPlainSocket() ? SocketException.class : ClosedChannelException.class);
      assertThat(link.far().readToEnd(65536).length).isLessThan(TOO_MUCH.length);
    }
  }

  @Transport.Each
  void closeEndsAPlatformReadAndAGreenWrite(Transport transport) throws Exception {
    try (Link link = transport.connect().afterShortRead()) {
      Task<Integer> reader = Task.platform(link.near()::readLoneByte).blocked();
      Task<Void> writer = Task.go(() -> link.near().write(TOO_MUCH)).blocked();
      link.near().close();
      transport.checkClosedDuring(reader.failure());
      assertThat(writer.failure()).isInstanceOf(IOException.class);
    }
  }

  @Transport.Each
  void closeRacesWithTheStartOfARead(Transport transport) throws Exception {
    for (int round = 0; round < 4; round++) {
      try (Link link = transport.connect()) {
        Task<Integer> reader = Task.green(link.near()::readLoneByte);
        Task<Void> closer = Task.go(link.near()::close);
        assertThat(reader.failure())
            .isInstanceOf(
                transport.isPlainSocket() ? SocketException.class : ClosedChannelException.class);
        closer.get();
        assertThat(link.far().readLoneByte()).isEqualTo(-1);
      }
    }
  }

  @Transport.Each
  void dataAndItsEndArriveTogether(Transport transport) throws Exception {
    try (Link link = transport.connect().afterShortRead()) {
      link.far().write(new byte[] {1, 2, 3});
      link.far().close();
      // Lets a poller take the one event that stands for both.
      Thread.sleep(1);
      assertThat(link.near().readToEnd(100)).containsExactly(1, 2, 3);
      assertThat(link.near().readLoneByte()).isEqualTo(-1);
    }
  }

  @Transport.Each
  void dataAndItsEndReachAWaitingReader(Transport transport) throws Exception {
    try (Link link = transport.connect()) {
      Task<byte[]> reader = Task.green(() -> link.near().readToEnd(100)).blocked();
      link.far().write(new byte[] {1, 2, 3});
      link.far().shutdownOutput();
      assertThat(reader.get()).containsExactly(1, 2, 3);
    }
  }

  @Transport.Each
  void theOtherDirectionOutlivesAHalfClose(Transport transport) throws Exception {
    try (Link link = transport.connect()) {
      link.near().shutdownOutput();
      assertThat(link.far().readLoneByte()).isEqualTo(-1);
      byte[] reply = Payload.of(1, Link.OVERFILL_BYTES);
      Task<Void> writer = Task.go(() -> link.far().write(reply)).blocked();
      Payload.check(link.near().readFully(reply.length), reply);
      writer.get();
    }
  }

  @Transport.Each
  void shutdownInputEndsARead(Transport transport) throws Exception {
    try (Link link = transport.connect()) {
      Task<Integer> reader = Task.green(link.near()::readLoneByte).blocked();
      link.near().shutdownInput();
      assertThat(reader.get()).isEqualTo(-1);
      link.near().writeByte(5);
      assertThat(link.far().readLoneByte()).isEqualTo(5);
    }
  }

  @Transport.Each
  void shutdownOutputEndsAWriteButNotARead(Transport transport) throws Exception {
    try (Link link = transport.connect()) {
      Task<Integer> reader = Task.green(link.near()::readLoneByte).blocked();
      Task<Void> writer = Task.go(() -> link.near().write(TOO_MUCH)).blocked();
      link.near().shutdownOutput();
      assertThat(writer.failure()).isInstanceOf(IOException.class);
      link.far().writeByte(6);
      assertThat(reader.get()).isEqualTo(6);
    }
  }

  @Transport.EachTcp
  void aResetEndsARead(Transport transport) throws Exception {
    try (Link link = transport.connect().afterShortRead()) {
      Task<Integer> reader = Task.green(link.near()::readLoneByte).blocked();
      link.far().reset();
      assertThat(reader.failure())
          .isExactlyInstanceOf(SocketException.class)
          .hasMessage("Connection reset");
      assertThatThrownBy(link.near()::readLoneByte)
          .isExactlyInstanceOf(SocketException.class)
          .hasMessage("Connection reset");
      assertThatThrownBy(() -> link.near().writeByte(1))
          .isExactlyInstanceOf(writeFailure(transport))
          .hasMessage("Broken pipe");
    }
  }

  @Transport.EachTcp
  @EnabledOnOs(OS.LINUX)
  void dataBeforeAResetIsRead(Transport transport) throws Exception {
    try (Link link = transport.connect().afterShortRead()) {
      link.far().writeByte(8);
      link.far().reset();
      Thread.sleep(1);
      assertThat(link.near().readLoneByte()).isEqualTo(8);
      assertThatThrownBy(link.near()::readLoneByte).hasMessage("Connection reset");
    }
  }

  @Transport.EachTcp
  @EnabledOnOs(OS.LINUX)
  void aResetEndsAWrite(Transport transport) throws Exception {
    try (Link link = transport.connect()) {
      Task<Void> writer = Task.go(() -> link.near().write(TOO_MUCH)).blocked();
      link.far().reset();
      assertThat(writer.failure())
          .isExactlyInstanceOf(writeFailure(transport))
          .hasMessage("Connection reset by peer");
    }
  }

  @Transport.Each
  void thePeersCloseEndsAReadAndAWrite(Transport transport) throws Exception {
    try (Link link = transport.connect()) {
      Task<Void> reader = Task.go(() -> link.near().readFully(1)).blocked();
      Task<Void> writer = Task.go(() -> link.near().write(TOO_MUCH)).blocked();
      link.far().close();
      assertThat(reader.failure()).isInstanceOfAny(SocketException.class, EOFException.class);
      assertThat(writer.failure()).isInstanceOf(IOException.class);
    }
  }

  @Transport.Each
  void aReusedDescriptorKeepsNothingOfItsLastUse(Transport transport) throws Exception {
    Task<Integer> earlier = Task.green(() -> -1);
    for (int round = 0; round < 6; round++) {
      try (Link link = transport.connect()) {
        Task<Integer> reader = Task.green(link.near()::readLoneByte);
        link.far().writeByte(round);
        assertThat(reader.get()).isEqualTo(round);
        assertThat(earlier.get()).isIn(-1, 100);
        earlier =
            Task.green(
                () -> {
                  try {
                    return link.near().readLoneByte();
                  } catch (SocketException | ClosedChannelException closedFirst) {
                    return -1;
                  }
                });
        link.far().writeByte(100);
      }
    }
    assertThat(earlier.get()).isIn(-1, 100);
  }

  private static Class<?> writeFailure(Transport transport) {
    return transport.isPlainSocket() ? SocketException.class : IOException.class;
  }
}
