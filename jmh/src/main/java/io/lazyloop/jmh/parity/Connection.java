package io.lazyloop.jmh.parity;

import io.lazyloop.jmh.parity.Threads.IndexedAction;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** One end of a loopback connection whose messages are single numbers. */
final class Connection implements Closeable {
  interface Handler {
    void serve(Connection connection) throws Exception;
  }

  final Socket socket;
  private final DataInputStream in;

  Connection(int port) throws IOException {
    this(new Socket(InetAddress.getLoopbackAddress(), port));
  }

  private Connection(Socket socket) throws IOException {
    this.socket = socket;
    socket.setTcpNoDelay(true);
    in = new DataInputStream(socket.getInputStream());
  }

  static List<Connection> open(int count, int port) throws IOException {
    var connections = new ArrayList<Connection>();
    for (int i = 0; i < count; i++) {
      connections.add(new Connection(port));
    }
    return connections;
  }

  /** Serves each connection on a virtual thread, until the JVM ends. Returns the port. */
  static int listen(Handler handler) throws IOException {
    var listener = new ServerSocket(0, 1024, InetAddress.getLoopbackAddress());
    Threads.start(
        () -> {
          while (true) {
            Socket socket = listener.accept();
            Threads.start(() -> serve(socket, handler));
          }
        });
    return listener.getLocalPort();
  }

  /** Starts a server that passes each number to the action, and then sends it back. */
  static int answer(IndexedAction action) throws IOException {
    return listen(
        connection -> {
          while (true) {
            int request = connection.receive();
            action.run(request);
            connection.send(request);
          }
        });
  }

  private static void serve(Socket socket, Handler handler) throws Exception {
    try (var connection = new Connection(socket)) {
      handler.serve(connection);
    } catch (EOFException clientLeft) {
      // This is how every conversation ends.
    }
  }

  void send(int value) throws IOException {
    socket.getOutputStream().write(ByteBuffer.allocate(Integer.BYTES).putInt(value).array());
  }

  int receive() throws IOException {
    return in.readInt();
  }

  void call(int value) throws IOException {
    send(value);
    Program.expect(receive(), value);
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
