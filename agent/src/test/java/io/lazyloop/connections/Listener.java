package io.lazyloop.connections;

import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;

/** A listener behind one of the JDK's blocking accepts, and its clients. */
final class Listener implements Closeable {
  enum Api {
    SOCKET,
    TIMED_SOCKET,
    CHANNEL,
    TIMED_ADAPTOR,
    UNIX;

    boolean isTimed() {
      return this == TIMED_SOCKET || this == TIMED_ADAPTOR;
    }
  }

  static final InetSocketAddress ANY_PORT =
      new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

  private final Closeable server;
  private final Callable<Closeable> accept;
  private final Callable<Closeable> connect;
  private final List<Closeable> clients = new ArrayList<>();

  Listener(Api api) throws IOException {
    if (api == Api.CHANNEL || api == Api.UNIX) {
      ServerSocketChannel channel =
          api == Api.UNIX
              ? ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(null)
              : ServerSocketChannel.open().bind(ANY_PORT);
      var address = channel.getLocalAddress();
      if (address instanceof UnixDomainSocketAddress file) {
        clients.add(() -> Files.delete(file.getPath()));
      }
      server = channel;
      accept = channel::accept;
      connect = () -> SocketChannel.open(address);
    } else {
      ServerSocket socket =
          api == Api.TIMED_ADAPTOR ? ServerSocketChannel.open().socket() : new ServerSocket();
      socket.bind(ANY_PORT);
      socket.setSoTimeout(api.isTimed() ? 600_000 : 0);
      server = socket;
      accept = socket::accept;
      connect = () -> new Socket(socket.getInetAddress(), socket.getLocalPort());
    }
  }

  Listener connect(int count) throws Exception {
    for (int client = 0; client < count; client++) {
      clients.add(connect.call());
    }
    return this;
  }

  Closeable accept() throws Exception {
    return accept.call();
  }

  void timeout(int millis) throws IOException {
    ((ServerSocket) server).setSoTimeout(millis);
  }

  void stopListening() throws IOException {
    server.close();
  }

  @Override
  public void close() throws IOException {
    server.close();
    for (Closeable client : clients) {
      client.close();
    }
  }
}
