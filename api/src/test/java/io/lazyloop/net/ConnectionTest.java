package io.lazyloop.net;

import static io.lazyloop.net.Loopback.FLOOD_BYTES;
import static io.lazyloop.net.Loopback.SHORT;
import static io.lazyloop.net.Loopback.inBackground;
import static io.lazyloop.net.Loopback.randomBytes;
import static io.lazyloop.net.Loopback.readRest;
import static io.lazyloop.net.Loopback.send;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.ProtocolException;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConnectionTest {
  private Loopback.Pair pair;
  private Connection connection;
  private Socket peer;

  @BeforeEach
  void connect() throws IOException {
    pair = Loopback.Pair.open();
    connection = pair.connection();
    peer = pair.peer();
  }

  @AfterEach
  void disconnect() throws IOException {
    pair.close();
  }

  @Test
  void readsLinesWithEitherEndingAcrossBuffers() throws IOException {
    String longLine = "é".repeat(10_000);
    send(peer, "a\r\n\n" + longLine + "\r\nb\n");
    peer.shutdownOutput();

    assertThat(connection.readLine(1)).isEqualTo("a");
    assertThat(connection.readLine(0)).isEmpty();
    assertThat(connection.readLine(20_000)).isEqualTo(longLine);
    assertThat(connection.readLine(1)).isEqualTo("b");
    assertThat(connection.readLine(1)).isNull();
  }

  @Test
  void linesOfEveryScaleStayWholeAsTheBufferGrowsAndShrinks() throws IOException {
    var random = new Random(1);
    List<String> lines =
        random
            .ints(300, 0, 16)
            .mapToObj(bits -> (bits + "x").repeat(random.nextInt(1 << bits)))
            .toList();
    var _ =
        Loopback.inBackground(
            () -> {
              for (String line : lines) {
                send(peer, line + (line.length() % 3 == 0 ? "\r\n!" : "\n!"));
              }
              return null;
            });
    for (String line : lines) {
      assertThat(connection.readLine(line.length())).isEqualTo(line);
      assertThat(connection.in().read()).isEqualTo('!');
    }
  }

  @Test
  void refusesALongLineWithoutWaitingForItsEnd() throws IOException {
    send(peer, "12345\n1234567");
    assertThatThrownBy(() -> connection.readLine(4)).isInstanceOf(ProtocolException.class);
    assertThatThrownBy(() -> connection.readLine(4)).isInstanceOf(ProtocolException.class);
  }

  @Test
  void aCutOffLineIsAnError() throws IOException {
    send(peer, "DELETE /tmp/fi");
    peer.shutdownOutput();
    assertThatThrownBy(() -> connection.readLine(100)).isInstanceOf(EOFException.class);
  }

  @Test
  void oneThreadReadsWhileAnotherWritesPiecesOfAnySize() throws Exception {
    byte[] data = randomBytes(FLOOD_BYTES);
    var echo =
        inBackground(
            () -> {
              long count = peer.getInputStream().transferTo(peer.getOutputStream());
              peer.shutdownOutput();
              return count;
            });
    var writer =
        inBackground(
            () -> {
              var sizes = new Random(1);
              for (int at = 0, size; at < data.length; at += size) {
                size = Math.min(data.length - at, sizes.nextInt(1 << sizes.nextInt(19)));
                connection.out().write(data, at, size);
              }
              connection.shutdownOutput();
              return null;
            });

    var received = new ByteArrayOutputStream();
    var sizes = new Random(2);
    byte[] piece = new byte[1 << 18];
    for (int count = 0; count >= 0; ) {
      received.write(piece, 0, count);
      count = connection.in().read(piece, 0, sizes.nextInt(1 << sizes.nextInt(19)));
    }

    writer.get();
    assertThat(echo.get()).isEqualTo(data.length);
    assertThat(Arrays.mismatch(received.toByteArray(), data)).isEqualTo(-1);
  }

  @Test
  void aTrickleCannotStretchTheTimeout() {
    var _ =
        inBackground(
            () -> {
              while (true) {
                send(peer, "x");
                Thread.sleep(10);
              }
            });
    connection.restartTimeout(SHORT);
    assertThatThrownBy(() -> connection.readLine(1 << 20))
        .isInstanceOf(SocketTimeoutException.class);
  }

  @Test
  void aRestartedTimeoutAllowsMoreWaiting() throws Exception {
    connection.restartTimeout(SHORT);
    assertThatThrownBy(() -> connection.in().read()).isInstanceOf(SocketTimeoutException.class);

    connection.restartTimeout(Loopback.LONG);
    var read = parkedIn(() -> connection.in().read());
    send(peer, "x");
    assertThat(read.result.get()).isEqualTo('x');
  }

  @Test
  void aTimeoutInsideALineLosesNoneOfIt() throws IOException {
    String start = "x".repeat(20_000);
    send(peer, "first\n" + start);
    assertThat(connection.readLine(10)).isEqualTo("first");
    connection.restartTimeout(SHORT);
    assertThatThrownBy(() -> connection.readLine(30_000))
        .isInstanceOf(SocketTimeoutException.class);

    connection.restartTimeout(Loopback.LONG);
    send(peer, "end\nnext\n");
    assertThat(connection.readLine(30_000)).hasSize(20_003).isEqualTo(start + "end");
    assertThat(connection.readLine(10)).isEqualTo("next");
  }

  @Test
  void aStalledWriteTimesOutAndResetsThePeer() {
    connection.restartTimeout(SHORT);
    assertThatThrownBy(() -> connection.out().write(new byte[FLOOD_BYTES]))
        .isInstanceOf(SocketTimeoutException.class);
    assertThat(connection.isOpen()).isFalse();
    assertThatThrownBy(() -> readRest(peer)).isInstanceOf(SocketException.class);
  }

  @Test
  void anInterruptEndsAWait() {
    var read = parkedIn(() -> connection.in().read());
    read.thread.interrupt();
    assertThatThrownBy(read.result::get).cause().isExactlyInstanceOf(InterruptedIOException.class);
  }

  @Test
  void anAbortEndsAWait() {
    var read = parkedIn(() -> connection.in().read());
    connection.abort();
    assertThatThrownBy(read.result::get)
        .cause()
        .isInstanceOf(IOException.class)
        .isNotInstanceOf(SocketTimeoutException.class);
  }

  @Test
  void closingFlushesAndRefusesMore() throws IOException {
    connection.write("last");
    connection.close();
    assertThat(readRest(peer)).isEqualTo("last");
    assertThatThrownBy(() -> connection.write("more")).isInstanceOf(IOException.class);
  }

  @Test
  void sendsPartOfAFileAfterWhatWasWritten(@TempDir Path directory) throws Exception {
    byte[] data = randomBytes(FLOOD_BYTES);
    var received = inBackground(() -> peer.getInputStream().readAllBytes());
    try (var file = FileChannel.open(Files.write(directory.resolve("file"), data))) {
      connection.out().write(data, 0, 10);
      connection.sendFile(file, 10, data.length - 20);
    }
    connection.close();
    assertThat(Arrays.mismatch(received.get(), Arrays.copyOf(data, data.length - 10)))
        .isEqualTo(-1);
  }

  @Test
  void aFileThatIsTooShortAbortsTheConnection(@TempDir Path directory) throws IOException {
    try (var file = FileChannel.open(Files.write(directory.resolve("file"), new byte[5]))) {
      assertThatThrownBy(() -> connection.sendFile(file, 0, 6)).isInstanceOf(EOFException.class);
    }
    assertThat(connection.isOpen()).isFalse();
  }

  private record Parked(Thread thread, FutureTask<Integer> result) {}

  private static Parked parkedIn(Callable<Integer> call) {
    var result = new FutureTask<>(call);
    Thread thread = Thread.startVirtualThread(result);
    Loopback.eventually(() -> thread.getState() == Thread.State.TIMED_WAITING);
    return new Parked(thread, result);
  }
}
