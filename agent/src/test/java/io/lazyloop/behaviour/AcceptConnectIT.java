package io.lazyloop.behaviour;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.Closeable;
import java.io.IOException;
import java.net.ConnectException;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketTimeoutException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousCloseException;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** Accept and connect wait, time out, and end on close and interrupt. */
@Behaviour
class AcceptConnectIT {
  /** A listener whose backlog is full, so that Linux leaves a further connect unanswered. */
  static final class FullListener implements Closeable {
    final ServerSocket socket = new ServerSocket(0, 1, Loopback.HOST);
    final SocketAddress address = socket.getLocalSocketAddress();
    private final Socket first = new Socket(Loopback.HOST, socket.getLocalPort());
    private final Socket second = new Socket(Loopback.HOST, socket.getLocalPort());

    FullListener() throws IOException {}

    @Override
    public void close() throws IOException {
      first.close();
      second.close();
      socket.close();
    }
  }

  private static ServerSocket listen(Transport transport) throws IOException {
    return transport.isPlainSocket() ? Loopback.listen() : Loopback.listenChannel().socket();
  }

  private static Socket unconnected(Transport transport) throws IOException {
    return transport.isPlainSocket() ? new Socket() : SocketChannel.open().socket();
  }

  @Transport.EachWithTimeouts
  @AlsoInCrowd
  void aBurstOfConnectionsIsAcceptedBySeveralThreads(Transport transport) throws Exception {
    try (ServerSocket listener = listen(transport)) {
      List<Task<Void>> acceptors =
          Task.many(
              3,
              _ -> {
                for (int i = 0; i < 8; i++) {
                  try (Socket socket = listener.accept()) {
                    socket.getOutputStream().write(socket.getInputStream().read());
                  }
                }
              });
      Task.inParallel(
          24,
          number -> {
            try (Socket socket = unconnected(transport)) {
              socket.connect(listener.getLocalSocketAddress(), number % 2 * 60_000);
              socket.getOutputStream().write(number);
              assertThat(socket.getInputStream().readAllBytes()).containsExactly(number);
            }
          });
      Task.joinAll(acceptors);
    }
  }

  @Transport.EachWithTimeouts
  @AlsoInCrowd
  void closeEndsAnAccept(Transport transport) throws Exception {
    ServerSocket listener = listen(transport);
    Task<Socket> acceptor = Task.green(listener::accept).blocked();
    listener.close();
    transport.checkClosedDuring(acceptor.failure());
  }

  @Transport.EachWithTimeouts
  void aClosedListenersPortIsFreeAgain(Transport transport) throws Exception {
    ServerSocket listener = listen(transport);
    SocketAddress address = listener.getLocalSocketAddress();
    Task<Socket> acceptor = Task.green(listener::accept).blocked();
    Task.goPlatform(listener::close).get();
    transport.checkClosedDuring(acceptor.failure());
    try (ServerSocket next = new ServerSocket()) {
      next.bind(address);
      assertThat(next.getLocalSocketAddress()).isEqualTo(address);
    }
  }

  @Transport.EachInterruptible
  @AlsoInCrowd
  void anInterruptEndsAnAccept(Transport transport) throws Exception {
    try (ServerSocket listener = listen(transport)) {
      transport.checkInterrupted(InterruptIT.interruptDuring(listener::accept));
      assertThat(listener.isClosed()).isTrue();
    }
  }

  @Transport.EachWithTimeouts
  @AlsoInCrowd
  void aListenerOutlivesATimeout(Transport transport) throws Exception {
    try (ServerSocket listener = listen(transport);
        Socket client = new Socket()) {
      listener.setSoTimeout(10);
      long start = System.nanoTime();
      assertThatThrownBy(listener::accept)
          .isExactlyInstanceOf(SocketTimeoutException.class)
          .hasMessage("Accept timed out");
      assertThat(System.nanoTime() - start).isGreaterThanOrEqualTo(10_000_000);
      listener.setSoTimeout(Integer.MAX_VALUE);
      Task<Socket> acceptor = Task.green(listener::accept).blocked();
      client.connect(listener.getLocalSocketAddress());
      try (Socket accepted = acceptor.get()) {
        assertThat(accepted.getPort()).isEqualTo(client.getLocalPort());
      }
    }
  }

  @Transport.EachWithTimeouts
  @AlsoInCrowd
  @EnabledOnOs(OS.LINUX)
  void aConnectIsRefused(Transport transport) throws Exception {
    try (Socket notListening = new Socket();
        Socket socket = unconnected(transport)) {
      notListening.bind(Loopback.ANY_PORT);
      assertThatThrownBy(() -> socket.connect(notListening.getLocalSocketAddress()))
          .isExactlyInstanceOf(ConnectException.class)
          .hasMessageStartingWith("Connection refused");
      assertThat(socket.isClosed()).isTrue();
    }
  }

  @Transport.EachWithTimeouts
  @AlsoInCrowd
  @EnabledOnOs(OS.LINUX)
  void aConnectTimesOut(Transport transport) throws Exception {
    try (FullListener full = new FullListener();
        Socket socket = unconnected(transport)) {
      long start = System.nanoTime();
      assertThatThrownBy(() -> socket.connect(full.address, 20))
          .isExactlyInstanceOf(SocketTimeoutException.class)
          // A plain Socket whose deadline passes before it has begun to connect gives no message.
          .extracting(Throwable::getMessage)
          .isIn("Connect timed out", null);
      // A plain Socket keeps this deadline in whole milliseconds of the wall clock, and may lose
      // one.
      assertThat(System.nanoTime() - start).isGreaterThanOrEqualTo(19_000_000);
      assertThat(socket.isClosed()).isTrue();
    }
  }

  @Transport.EachWithTimeouts
  @AlsoInCrowd
  @EnabledOnOs(OS.LINUX)
  void closeAndInterruptEndAConnect(Transport transport) throws Exception {
    try (FullListener full = new FullListener();
        Socket interrupted = unconnected(transport)) {
      Socket closed = unconnected(transport);
      Task<Void> connector = Task.go(() -> closed.connect(full.address)).blocked();
      closed.close();
      transport.checkClosedDuring(connector.failure());
      if (transport.heedsInterrupts()) {
        transport.checkInterrupted(
            InterruptIT.interruptDuring(() -> interrupted.connect(full.address)));
        assertThat(interrupted.isClosed()).isTrue();
      }
    }
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aConnectThatHadToWaitSucceeds() throws Exception {
    try (FullListener full = new FullListener();
        SocketChannel channel = SocketChannel.open()) {
      channel.configureBlocking(false);
      assertThat(channel.connect(full.address)).isFalse();
      channel.configureBlocking(true);
      Task<Boolean> connector = Task.green(channel::finishConnect).blocked();
      full.socket.accept().close();
      assertThat(connector.get()).isTrue();
      full.socket.accept().close();
      try (Socket accepted = full.socket.accept()) {
        Task<Integer> reader = Task.green(() -> channel.read(ByteBuffer.allocate(8))).blocked();
        accepted.getOutputStream().write(1);
        assertThat(reader.get()).isEqualTo(1);
      }
    }
  }

  @Test
  @AlsoInCrowd
  void aUnixListenerWaitsAndEndsOnClose() throws Exception {
    ServerSocketChannel listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(null);
    UnixDomainSocketAddress address = (UnixDomainSocketAddress) listener.getLocalAddress();
    Task<SocketChannel> acceptor = Task.green(listener::accept).blocked();
    SocketChannel.open(address).close();
    acceptor.get().close();
    acceptor = Task.green(listener::accept).blocked();
    listener.close();
    Files.delete(address.getPath());
    assertThat(acceptor.failure()).isExactlyInstanceOf(AsynchronousCloseException.class);
  }
}
