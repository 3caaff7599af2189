package io.lazyloop.faults;

import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.util.List;
import java.util.SplittableRandom;

/** A thread-per-connection server with a plain listener and a channel one. */
final class StormServer implements Closeable {
  private final Storm storm;
  private final List<ServerSocket> listeners =
      List.of(new ServerSocket(), ServerSocketChannel.open().socket());

  StormServer(Storm storm) throws IOException {
    this.storm = storm;
    for (ServerSocket listener : listeners) {
      listener.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 1024);
      storm.start(() -> accept(listener));
    }
  }

  SocketAddress address(SplittableRandom random) {
    return listeners.get(random.nextInt(listeners.size())).getLocalSocketAddress();
  }

  private void accept(ServerSocket listener) throws Exception {
    while (!listener.isClosed()) {
      long shortages = storm.shortages();
      try {
        Socket socket = listener.accept();
        storm.start(() -> serve(socket));
      } catch (IOException e) {
        if (!listener.isClosed() && !storm.shortageSince(shortages)) {
          throw e;
        }
        Thread.sleep(1);
      }
    }
  }

  private void serve(Socket socket) throws IOException {
    try (socket) {
      Wire wire = new Wire(socket, storm.checkedBytes());
      byte[] header = new byte[Request.HEADER_BYTES];
      for (int filled = 0, count;
          (count = wire.read(header, filled, header.length - filled)) >= 0; ) {
        filled = (filled + count) % header.length;
        if (filled == 0) {
          Request request = Request.parse(header);
          wire.expect(request.payload());
          wire.write(request.reply());
        }
      }
    } catch (IOException clientBrokeOff) {
      // If it did not, the client misses its reply and fails the storm.
    }
  }

  @Override
  public void close() throws IOException {
    for (ServerSocket listener : listeners) {
      listener.close();
    }
  }
}
