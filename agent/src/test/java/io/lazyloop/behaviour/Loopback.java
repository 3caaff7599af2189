package io.lazyloop.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;

/** Listeners and connections on the loopback interface. */
final class Loopback {
  static final InetAddress HOST = InetAddress.getLoopbackAddress();
  static final InetSocketAddress ANY_PORT = new InetSocketAddress(HOST, 0);

  /** Small enough that a megabyte fills a connection. */
  static final int BUFFER_BYTES = 64 * 1024;

  private Loopback() {}

  static ServerSocket listen() throws IOException {
    return new ServerSocket(0, 512, HOST);
  }

  static ServerSocketChannel listenChannel() throws IOException {
    return ServerSocketChannel.open().bind(ANY_PORT, 512);
  }

  static Socket[] sockets() throws IOException {
    try (ServerSocket listener = listen()) {
      Socket[] pair = {new Socket(HOST, listener.getLocalPort()), listener.accept()};
      tune(pair[0]);
      tune(pair[1]);
      return pair;
    }
  }

  static SocketChannel[] channels() throws IOException {
    try (ServerSocketChannel listener = listenChannel()) {
      SocketChannel[] pair = {SocketChannel.open(listener.getLocalAddress()), listener.accept()};
      tune(pair[0].socket());
      tune(pair[1].socket());
      return pair;
    }
  }

  static SocketChannel[] unixChannels() throws IOException {
    try (ServerSocketChannel listener =
        ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(null)) {
      UnixDomainSocketAddress address = (UnixDomainSocketAddress) listener.getLocalAddress();
      SocketChannel[] pair = {SocketChannel.open(address), listener.accept()};
      Files.delete(address.getPath());
      return pair;
    }
  }

  /** Proves that a new thread can start, and that accepts, reads and timers are being served. */
  static void checkServed() throws Exception {
    try (ServerSocket listener = listen()) {
      Task<Void> server =
          Task.go(
              () -> {
                try (Socket socket = listener.accept()) {
                  int request = socket.getInputStream().read();
                  Thread.sleep(1);
                  socket.getOutputStream().write(request + 1);
                }
              });
      try (Socket client = new Socket(HOST, listener.getLocalPort())) {
        Thread.sleep(1);
        client.getOutputStream().write(41);
        assertThat(client.getInputStream().read()).isEqualTo(42);
      }
      server.get();
    }
  }

  private static void tune(Socket socket) throws SocketException {
    socket.setTcpNoDelay(true);
    socket.setSendBufferSize(BUFFER_BYTES);
    socket.setReceiveBufferSize(BUFFER_BYTES);
  }
}
