package io.lazyloop.testkit.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.lazyloop.testkit.load.BlockingServer.Handler;
import java.io.IOException;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.UnaryOperator;
import javax.net.ServerSocketFactory;
import org.junit.jupiter.api.Test;

class LoadGeneratorTest {
  private static final Duration LENGTH = Duration.ofMillis(100);

  @Test
  void anOpenLoopAccountsForEveryRequestThatFellDue() throws IOException {
    Tally tally = run(Load.paced(8, 2_000), BlockingServer.echo(1024));
    assertThat(tally.served() + tally.unsent()).isEqualTo(200);
    assertThat(tally.refused()).isZero();
  }

  @Test
  void requestsBehindAStalledServerCountFromWhenTheyFellDue() throws IOException {
    Tally tally = run(Load.paced(1, 1_000), replying(LoadGeneratorTest::after200Millis));
    assertThat(tally.served()).isEqualTo(1);
    assertThat(tally.unsent()).isEqualTo(99);
    assertThat(tally.latencyMillis(1)).isGreaterThan(100);
    assertThat(tally.goodputPerSecond()).isZero();
  }

  @Test
  void slowRequestsAreMarkedAndTimedApart() throws IOException {
    var marked = new AtomicInteger();
    Tally tally =
        run(
            new Load(128, 64, 1_000, true, false, 100),
            replying(
                request -> {
                  if (request[1] != Load.SLOW) {
                    return request;
                  }
                  marked.incrementAndGet();
                  return after200Millis(request);
                }));
    assertThat(marked.longValue()).isBetween(1L, tally.served() / 4);
    assertThat(tally.slowLatencyMillis(0)).isGreaterThan(199);
    assertThat(tally.latencyMillis(50)).isPositive();
  }

  @Test
  void aRequestLargerThanTheSocketBuffersIsEchoedInPieces() throws IOException {
    Tally tally = run(new Load(1, 8 << 20, 1, false, false, 0), BlockingServer.echo(4099));
    assertThat(tally.served()).isEqualTo(1);
  }

  @Test
  void eachRequestCanHaveItsOwnConnection() throws IOException {
    var accepted = new AtomicInteger();
    Tally tally =
        run(
            Load.reconnecting(2, 200),
            socket -> {
              accepted.incrementAndGet();
              BlockingServer.echo(64).serve(socket);
            });
    assertThat(accepted.longValue()).isEqualTo(2 + tally.served());
  }

  @Test
  void refusalsAreNotServed() throws IOException {
    Tally tally = run(Load.paced(4, 1_000), replying(request -> with(request, 0, Load.REFUSED)));
    assertThat(tally.served()).isZero();
    assertThat(tally.refused()).isPositive().isEqualTo(100 - tally.unsent());
  }

  @Test
  void aWrongByteFailsTheRun() {
    assertFails(replying(request -> with(request, 63, ~request[63])), "wrong at byte 63");
  }

  @Test
  void theReplyToAnotherRequestFailsTheRun() {
    var first = new AtomicReference<byte[]>();
    assertFails(
        replying(request -> first.updateAndGet(old -> old == null ? request : old)),
        "wrong at byte 15");
  }

  @Test
  void aLongReplyFailsTheRun() {
    assertFails(replying(request -> Arrays.copyOf(request, 65)), "too long");
  }

  @Test
  void aClosedConnectionFailsTheRun() {
    assertFails(socket -> socket.getInputStream().readNBytes(64), "closed the connection");
  }

  private static void assertFails(Handler handler, String message) {
    assertThatIOException()
        .isThrownBy(() -> run(Load.paced(1, 1_000), handler))
        .withMessageContaining(message);
  }

  private static Tally run(Load load, Handler handler) throws IOException {
    try (ServerSocket listener =
            BlockingServer.start(
                ServerSocketFactory.getDefault(), Thread.ofVirtual().factory(), handler);
        var generator = LoadGenerator.connect(listener.getLocalPort(), load)) {
      return generator.run(LENGTH);
    }
  }

  private static Handler replying(UnaryOperator<byte[]> reply) {
    return socket -> {
      byte[] request = new byte[64];
      while (socket.getInputStream().readNBytes(request, 0, 64) == 64) {
        socket.getOutputStream().write(reply.apply(request.clone()));
      }
    };
  }

  private static byte[] with(byte[] bytes, int index, int value) {
    bytes[index] = (byte) value;
    return bytes;
  }

  private static byte[] after200Millis(byte[] request) {
    try {
      Thread.sleep(200);
      return request;
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }
}
