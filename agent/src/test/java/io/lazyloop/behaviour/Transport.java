package io.lazyloop.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.net.Socket;
import java.net.SocketException;
import java.nio.channels.AsynchronousCloseException;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SocketChannel;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The ways to use a stream connection. Each takes its own path through the JDK. */
enum Transport {
  SOCKET,
  TIMED_SOCKET,
  ADAPTOR,
  TIMED_ADAPTOR,
  HEAP_CHANNEL,
  DIRECT_CHANNEL,
  VECTORED_CHANNEL,
  UNIX_CHANNEL;

  /** Runs a test on every transport. */
  @Retention(RetentionPolicy.RUNTIME)
  @ParameterizedTest
  @EnumSource(Transport.class)
  @interface Each {}

  /** Runs a test on every transport but Unix sockets. */
  @Retention(RetentionPolicy.RUNTIME)
  @ParameterizedTest
  @EnumSource(value = Transport.class, names = "UNIX_CHANNEL", mode = EnumSource.Mode.EXCLUDE)
  @interface EachTcp {}

  /** Runs a test on every transport that has a read timeout. */
  @Retention(RetentionPolicy.RUNTIME)
  @ParameterizedTest
  @EnumSource(
      value = Transport.class,
      names = {"SOCKET", "ADAPTOR"})
  @interface EachWithTimeouts {}

  /** Runs a test on every transport whose waits an interrupt ends on this kind of thread. */
  @Retention(RetentionPolicy.RUNTIME)
  @ParameterizedTest
  @MethodSource("io.lazyloop.behaviour.Transport#interruptible")
  @interface EachInterruptible {}

  private static final int DISTANT_TIMEOUT_MILLIS = 3_600_000;

  static Transport pick(int anyNumber) {
    return List.of(values()).get(Math.floorMod(anyNumber, values().length));
  }

  static List<Transport> interruptible() {
    return Stream.of(values()).filter(Transport::heedsInterrupts).toList();
  }

  Link connect() throws IOException {
    if (isPlainSocket()) {
      Socket[] pair = Loopback.sockets();
      int timeout = this == TIMED_SOCKET ? DISTANT_TIMEOUT_MILLIS : 0;
      return new Link(End.Streams.of(pair[0], timeout), End.Streams.of(pair[1], timeout));
    }
    SocketChannel[] pair = this == UNIX_CHANNEL ? Loopback.unixChannels() : Loopback.channels();
    return new Link(end(pair[0]), end(pair[1]));
  }

  boolean isPlainSocket() {
    return this == SOCKET || this == TIMED_SOCKET;
  }

  /** A plain socket goes on waiting on a platform thread: see {@link PlatformSocketIT}. */
  boolean heedsInterrupts() {
    return !(isPlainSocket() && Run.ON_PLATFORM_THREADS);
  }

  boolean isAdaptor() {
    return this == ADAPTOR || this == TIMED_ADAPTOR;
  }

  /** Checks the exception of a call that a close cut short. */
  void checkClosedDuring(Throwable thrown) {
    check(thrown, "Socket closed", AsynchronousCloseException.class);
  }

  /** Checks the exception of a call on a closed connection. */
  void checkClosedBefore(Throwable thrown) {
    check(thrown, "Socket closed", ClosedChannelException.class);
  }

  /** Checks the exception of a call that an interrupt cut short. */
  void checkInterrupted(Throwable thrown) {
    check(thrown, "Closed by interrupt", ClosedByInterruptException.class);
  }

  private void check(Throwable thrown, String socketMessage, Class<?> channelException) {
    if (isPlainSocket()) {
      assertThat(thrown).isExactlyInstanceOf(SocketException.class).hasMessage(socketMessage);
    } else {
      assertThat(thrown).isExactlyInstanceOf(channelException);
    }
  }

  private End end(SocketChannel channel) throws IOException {
    return isAdaptor()
        ? End.Streams.of(channel.socket(), this == TIMED_ADAPTOR ? DISTANT_TIMEOUT_MILLIS : 0)
        : new End.Buffers(channel, this == DIRECT_CHANNEL, this == VECTORED_CHANNEL);
  }
}
