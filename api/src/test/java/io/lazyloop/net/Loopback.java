package io.lazyloop.net;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.awaitility.Awaitility;

/** Plain JDK sockets as the far side of a test. */
final class Loopback {
  static final InetSocketAddress ANY_PORT =
      new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

  /** Long enough never to pass in a test that works. */
  static final Duration LONG = Duration.ofSeconds(30);

  static final Duration SHORT = Duration.ofMillis(100);

  /** More than the kernel buffers between two sockets. */
  static final int FLOOD_BYTES = 24 << 20;

  private Loopback() {}

  /** A connection and the socket at its other end. */
  record Pair(Connection connection, Socket peer) implements AutoCloseable {
    static Pair open() throws IOException {
      try (ServerSocket listener = listen()) {
        return new Pair(Connection.open(addressOf(listener), LONG), listener.accept());
      }
    }

    @Override
    public void close() throws IOException {
      connection.abort();
      peer.close();
    }
  }

  static ServerSocket listen() throws IOException {
    return new ServerSocket(0, 200, ANY_PORT.getAddress());
  }

  static InetSocketAddress addressOf(ServerSocket listener) {
    return (InetSocketAddress) listener.getLocalSocketAddress();
  }

  static void send(Socket socket, String text) throws IOException {
    socket.getOutputStream().write(text.getBytes(UTF_8));
  }

  /** Returns null at the end of the input. */
  static String readLine(Socket socket) throws IOException {
    var line = new ByteArrayOutputStream();
    for (int next; (next = socket.getInputStream().read()) != '\n'; line.write(next)) {
      if (next < 0) {
        return null;
      }
    }
    return line.toString(UTF_8);
  }

  static String readRest(Socket socket) throws IOException {
    return new String(socket.getInputStream().readAllBytes(), UTF_8);
  }

  static byte[] randomBytes(int count) {
    byte[] bytes = new byte[count];
    new Random(count).nextBytes(bytes);
    return bytes;
  }

  static <T> Future<T> inBackground(Callable<T> body) {
    var task = new FutureTask<>(body);
    Thread.startVirtualThread(task);
    return task;
  }

  static void eventually(Callable<Boolean> condition) {
    Awaitility.await()
        .pollInSameThread()
        .dontCatchUncaughtExceptions()
        .pollInterval(Duration.ofMillis(2))
        .atMost(LONG)
        .until(condition);
  }
}
