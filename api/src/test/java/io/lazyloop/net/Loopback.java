package io.lazyloop.net;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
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

  /** Checks every use that needs the connection's handler or exchange to be running. */
  static void assertRefusesUse(Connection kept, InputStream in, OutputStream out) {
    List<ThrowingCallable> uses =
        List.of(
            () -> kept.write("stale\n"),
            () -> kept.readLine(1),
            () -> kept.sendFile(null, 0, 0),
            () -> kept.openSendQueue(1),
            () -> kept.restartTimeout(SHORT),
            kept::shutdownOutput,
            () -> out.write(1),
            () -> out.write(new byte[20_000]),
            in::read,
            () -> in.read(new byte[1]),
            in::available);
    for (ThrowingCallable use : uses) {
      assertThatIllegalStateException().isThrownBy(use).withMessageContaining("has returned");
    }
  }

  /** Returns once another thread waits for input. The future gets what it reads or catches. */
  static void leaveReaderBehind(Connection connection, CompletableFuture<Object> outcome) {
    Thread reader =
        Thread.startVirtualThread(
            () -> {
              try {
                outcome.complete(connection.in().read());
              } catch (IOException failure) {
                outcome.complete(failure);
              }
            });
    eventually(() -> reader.getState() == Thread.State.TIMED_WAITING);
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
