package io.lazyloop.net;

import static io.lazyloop.net.Loopback.LONG;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Who gets room in a queue of six bytes, whose peer takes a message only when the test says. */
class SendQueueRoomTest {
  private final SlowPeer peer = new SlowPeer();
  private final SendQueue queue = new SendQueue(peer, 6, Thread::startVirtualThread);

  @AfterEach
  void letTheDrainerEnd() {
    peer.takes.release(100);
  }

  @Test
  void smallerMessagesDoNotOvertakeOneThatWaits() throws Exception {
    send("aa");
    send("bb");
    var large = waitingToSend("LLLLL");
    assertThatThrownBy(() -> send("x")).isInstanceOf(SendQueue.FullException.class);
    var small = waitingToSend("s");

    peer.takes.release();
    Loopback.eventually(() -> queue.queuedBytes() == 2);
    assertThatThrownBy(() -> send("y")).hasMessageContaining("earlier senders wait");
    peer.takes.release(3);
    large.result.get();
    small.result.get();
    queue.finish();
    assertThat(peer.wire).hasToString("aabbLLLLLs");
  }

  @Test
  void aSenderThatGivesUpPassesItsTurnOn() throws Exception {
    send("aaaa");
    assertThatThrownBy(() -> queue.send(new byte[5], Duration.ofMillis(1)).get())
        .isInstanceOf(SendQueue.FullException.class);
    var large = waitingToSend("LLLLL");
    var small = waitingToSend("s");

    large.thread.interrupt();
    assertThatThrownBy(large.result::get).hasCauseInstanceOf(InterruptedIOException.class);
    assertThat(small.result).succeedsWithin(Duration.ofSeconds(20));
    send("x");
    assertThat(queue.queuedBytes()).isEqualTo(6);
  }

  @Test
  void finishingRefusesAllWhoWait() throws Exception {
    send("aaaaaa");
    var waiting = List.of(waitingToSend("b"), waitingToSend("c"), waitingToSend("d"));
    var _ =
        Loopback.inBackground(
            () -> {
              queue.finish();
              return null;
            });
    for (Sender sender : waiting) {
      assertThatThrownBy(sender.result::get).hasMessageContaining("output is closed");
    }
  }

  @Test
  void aMessageThatCannotGetItsDrainerFailsTheQueue() {
    var noThread = new OutOfMemoryError("no thread");
    var stranded =
        new SendQueue(
            peer,
            6,
            _ -> {
              throw noThread;
            });
    assertThatThrownBy(() -> stranded.send(new byte[1]).get()).isSameAs(noThread);
    assertThat(peer.wire).hasToString("reset");
    assertThatThrownBy(stranded::finish).hasRootCause(noThread);
  }

  private void send(String text) throws IOException {
    var _ = queue.send(text.getBytes(US_ASCII));
  }

  private record Sender(Thread thread, FutureTask<?> result) {}

  private Sender waitingToSend(String text) {
    var result = new FutureTask<>(() -> List.of(queue.send(text.getBytes(US_ASCII), LONG)));
    Thread thread = Thread.startVirtualThread(result);
    Loopback.eventually(() -> result.isDone() || thread.getState() == Thread.State.TIMED_WAITING);
    assertThat(result).as("the send of %s", text).isNotDone();
    return new Sender(thread, result);
  }

  private static final class SlowPeer implements SendQueue.Sink {
    final Semaphore takes = new Semaphore(0);

    /** The queue promises one writer at a time. */
    final StringBuilder wire = new StringBuilder();

    @Override
    public void tryWrite(ByteBuffer source) {}

    @Override
    public void write(ByteBuffer source) {
      takes.acquireUninterruptibly();
      wire.append(US_ASCII.decode(source));
    }

    @Override
    public void abort() {
      wire.append("reset");
    }
  }
}
