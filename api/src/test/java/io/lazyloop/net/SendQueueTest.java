package io.lazyloop.net;

import static io.lazyloop.net.Loopback.LONG;
import static io.lazyloop.net.Loopback.SHORT;
import static io.lazyloop.net.Loopback.inBackground;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SendQueueTest {
  private static final int MESSAGE = 100_000;
  private static final int BOUND = 10 * MESSAGE;

  private Loopback.Pair pair;
  private SendQueue queue;

  @BeforeEach
  void connect() throws IOException {
    pair = Loopback.Pair.open();
    queue = pair.connection().openSendQueue(BOUND);
  }

  @AfterEach
  void disconnect() throws IOException {
    pair.close();
  }

  @Test
  void sendsAtOnceWhenTheSocketHasRoom() throws IOException {
    assertThat(queue.send(new byte[] {1, 2})).isCompleted();
    assertThat(queue.queuedBytes()).isZero();
    assertThat(pair.peer().getInputStream().readNBytes(2)).containsExactly(1, 2);
  }

  @Test
  void closingDeliversEveryAcceptedMessageAndNoRefusedOne() throws Exception {
    var accepted = fill();
    var received = inBackground(() -> pair.peer().getInputStream().readAllBytes());
    pair.connection().close();

    byte[] expected = new byte[accepted.size() * MESSAGE];
    for (int i = 0; i < accepted.size(); i++) {
      Arrays.fill(expected, i * MESSAGE, (i + 1) * MESSAGE, (byte) i);
      accepted.get(i).get();
    }
    assertThat(Arrays.mismatch(received.get(), expected)).isEqualTo(-1);
    assertThatThrownBy(() -> queue.send(new byte[1])).hasMessageContaining("closed");
  }

  @Test
  void aSentMessagesActionDoesNotWaitForRoomThatOnlyItCanMake() throws Exception {
    try (var other = Loopback.Pair.open()) {
      int size = Loopback.FLOOD_BYTES;
      SendQueue big = other.connection().openSendQueue(size + 1);
      var sending = new FutureTask<>(() -> big.send(new byte[size + 1], Duration.ofDays(1)));
      var _ = big.send(new byte[size]).thenRun(sending);
      var _ = big.send(new byte[1]);
      other.peer().getInputStream().skipNBytes(size + 1);
      assertThatThrownBy(sending::get).hasCauseInstanceOf(SendQueue.FullException.class);
    }
  }

  @Test
  void aSentMessagesActionMayCloseWhileOthersAreQueued() throws Exception {
    try (var other = Loopback.Pair.open()) {
      int size = Loopback.FLOOD_BYTES;
      SendQueue big = other.connection().openSendQueue(size + 1);
      var closing =
          new FutureTask<>(
              () -> {
                other.connection().close();
                return true;
              });
      var _ = big.send(new byte[size]).thenRun(closing);
      var last = big.send(new byte[] {7});
      var received = inBackground(() -> other.peer().getInputStream().readAllBytes());

      assertThat(closing).succeedsWithin(LONG);
      assertThat(last).isCompleted();
      assertThat(received.get().length).isEqualTo(size + 1);
      assertThat(received.get()[size]).isEqualTo((byte) 7);
    }
  }

  @Test
  void aWaitingSendGoesOnceThePeerReads() throws Exception {
    var _ = fill();
    var waiting = inBackground(() -> queue.send(new byte[BOUND], LONG).get());
    var _ =
        inBackground(
            () -> pair.peer().getInputStream().transferTo(OutputStream.nullOutputStream()));
    waiting.get();
    assertThat(queue.queuedBytes()).isZero();
  }

  @Test
  void aPeerThatGoesAwayFailsQueuedWaitingAndLaterSends() throws Exception {
    try (var doomed = Loopback.Pair.open()) {
      byte[] flood = new byte[Loopback.FLOOD_BYTES];
      SendQueue big = doomed.connection().openSendQueue(flood.length + 1);
      var queued = List.of(big.send(flood), big.send(new byte[1]));
      var waiting = inBackground(() -> big.send(flood, LONG).get());
      doomed.peer().setSoLinger(true, 0);
      doomed.peer().close();

      queued.forEach(sent -> assertThatThrownBy(sent::get).hasCauseInstanceOf(IOException.class));
      assertThatThrownBy(waiting::get).hasMessageContaining("An earlier send failed");
      assertThatThrownBy(() -> big.send(new byte[1])).hasMessageContaining("earlier send failed");
      assertThat(big.queuedBytes()).isZero();
      assertThat(doomed.connection().isOpen()).isFalse();
    }
  }

  @Test
  void aPeerThatTakesNothingTimesOut() throws Exception {
    try (var stalled = Loopback.Pair.open()) {
      stalled.connection().restartTimeout(SHORT);
      int size = Loopback.FLOOD_BYTES;
      var sent = stalled.connection().openSendQueue(size).send(new byte[size]);
      assertThatThrownBy(sent::get).hasCauseInstanceOf(SocketTimeoutException.class);
    }
  }

  @Test
  void refusesMisuseClearly() {
    assertThatThrownBy(() -> queue.send(new byte[BOUND + 1])).hasMessageContaining("never fit");
    assertThatThrownBy(() -> pair.connection().write("x")).hasMessageContaining("send queue");
    assertThatThrownBy(() -> pair.connection().openSendQueue(1)).hasMessageContaining("send queue");
  }

  @Test
  void messagesOfManySendersStayWholeAndInOrder() throws Exception {
    int senders = 4;
    int each = 300;
    List<Future<?>> sending = new ArrayList<>();
    for (int i = 0; i < senders; i++) {
      int sender = i;
      sending.add(inBackground(() -> sendNumbered(sender, each)));
    }
    Loopback.eventually(() -> queue.queuedBytes() > 0);

    var in = new DataInputStream(new BufferedInputStream(pair.peer().getInputStream()));
    int[] next = new int[senders];
    for (int i = 0; i < senders * each; i++) {
      assertThat(queue.queuedBytes()).isLessThanOrEqualTo(BOUND);
      int sender = in.readInt();
      assertThat(in.readInt()).isEqualTo(next[sender]++);
      in.skipNBytes(in.readInt());
    }
    for (Future<?> sender : sending) {
      sender.get();
    }
  }

  private Void sendNumbered(int sender, int count) throws IOException {
    var sizes = new Random(sender);
    for (int number = 0; number < count; number++) {
      int size = sizes.nextInt(MESSAGE);
      var message = ByteBuffer.allocate(12 + size).putInt(sender).putInt(number).putInt(size);
      var _ = queue.send(message.array(), LONG);
    }
    return null;
  }

  /** Sends one reused array, filled with the message's number, until the queue stays full. */
  private List<CompletableFuture<Void>> fill() throws IOException {
    List<CompletableFuture<Void>> accepted = new ArrayList<>();
    byte[] message = new byte[MESSAGE];
    try {
      while (true) {
        Arrays.fill(message, (byte) accepted.size());
        accepted.add(queue.send(message, SHORT));
        assertThat(queue.queuedBytes()).isLessThanOrEqualTo(BOUND);
      }
    } catch (SendQueue.FullException full) {
      return accepted;
    }
  }
}
