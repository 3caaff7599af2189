package io.lazyloop.net;

import io.lazyloop.internal.Checks;
import io.lazyloop.internal.Signal;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Sends whole messages, in order, for threads that must not wait for a slow peer. A message goes to
 * the socket at once if it can, and otherwise is copied to a queue that is bounded in bytes. Only a
 * queue with a backlog has a thread. It comes from {@link Connection#openSendQueue}, and is safe
 * for any number of threads.
 *
 * <p>Senders that wait get room in order of arrival, and later ones cannot take it from them.
 *
 * <p>If the peer goes away, or takes nothing for the connection's timeout, the connection is
 * aborted, the future of every queued message fails, and later sends throw.
 */
@SuppressWarnings("NonAtomicVolatileUpdate") // The monitor is held.
public final class SendQueue {
  /*
   * empty     send, all written     empty
   * empty     send, a rest is left  draining   starts the drainer
   * draining  send                  draining   queued, if it fits
   * draining  last message written  empty      the drainer ends
   * any       a write fails         failed     for good
   *
   * A message stays at the head while it is written. So senders write only when the queue is
   * empty, the drainer only when it is not, and never both. Finishing refuses sends in any state.
   *
   * The drainer queues the messages of waiting senders as it makes room for them.
   */

  /** Thrown when a message does not fit. None of it was sent, and the queue stays usable. */
  public static final class FullException extends IOException {
    private static final long serialVersionUID = 1;

    private FullException(String message) {
      super(message);
    }
  }

  /** The socket's side. */
  interface Sink {
    /** Writes what fits now. */
    void tryWrite(ByteBuffer source) throws IOException;

    /** Writes everything. */
    void write(ByteBuffer source) throws IOException;

    void abort();
  }

  private record Message(ByteBuffer bytes, CompletableFuture<@Nullable Void> sent) {}

  /** A sender that waits for room. Its message has a future once it has been queued. */
  private static final class Sender {
    final Signal turn = new Signal();
    final byte[] message;
    @Nullable CompletableFuture<@Nullable Void> sent;

    Sender(byte[] message) {
      this.message = message;
    }
  }

  private final Sink sink;
  private final int maxBytes;
  private final Executor drainer;

  // All written under the backlog's monitor.
  private final ArrayDeque<Message> backlog = new ArrayDeque<>(0);
  private final ArrayDeque<Sender> line = new ArrayDeque<>(0);
  private volatile int queuedBytes;
  private @Nullable IOException failure;
  private volatile boolean finished;
  private volatile long sends;

  /** The drainer, once it has written one message and for as long as another follows. */
  private @Nullable Thread continuing;

  SendQueue(Sink sink, int maxBytes, Executor drainer) {
    this.sink = sink;
    this.maxBytes = Checks.atLeast(1, maxBytes, "maxBytes");
    this.drainer = drainer;
  }

  /**
   * Sends or queues a message, without waiting.
   *
   * @param message the bytes, which the caller may reuse on return
   * @return a future that completes when the kernel has the whole message. Cancelling it withdraws
   *     nothing. Its dependent actions hold the queue up, so they should not block; they may close
   *     the connection.
   * @throws FullException if the queue has no room for it beside the senders that wait
   * @throws IOException if the connection has failed or is closed
   * @throws IllegalArgumentException if it is longer than the queue's bound
   */
  public CompletableFuture<@Nullable Void> send(byte[] message) throws IOException {
    return send(message, Duration.ZERO);
  }

  /**
   * Sends or queues a message, waiting for room if need be.
   *
   * @param message the bytes, which the caller may reuse on return
   * @param maxWait how long to wait for room. The action of one of this queue's futures does not
   *     wait, since it holds up the messages that would make room.
   * @return a future as from {@link #send(byte[])}
   * @throws FullException if the queue still has no room for it
   * @throws IOException if the connection has failed or is closed, or on an interrupt
   * @throws IllegalArgumentException if it is longer than the queue's bound
   */
  public CompletableFuture<@Nullable Void> send(byte[] message, Duration maxWait)
      throws IOException {
    long nanos = Checks.nonNegativeNanos(maxWait, "maxWait");
    if (message.length > maxBytes) {
      throw new IllegalArgumentException(
          "A message of %d bytes can never fit a send queue of %d"
              .formatted(message.length, maxBytes));
    }
    Sender sender;
    synchronized (backlog) {
      checkOpen();
      if (line.isEmpty() && fits(message)) {
        return backlog.isEmpty()
            ? sendFirst(ByteBuffer.wrap(message))
            : enqueue(ByteBuffer.wrap(message));
      }
      if (nanos == 0 || waitsForCaller()) {
        throw full(message);
      }
      sender = new Sender(message);
      line.add(sender);
    }
    sender.turn.await(nanos);
    synchronized (backlog) {
      if (sender.sent != null) {
        return sender.sent;
      }
      line.remove(sender);
      admitWaiting();
      checkOpen();
      throw Thread.currentThread().isInterrupted() ? interrupted() : full(message);
    }
  }

  /** {@return the size of the messages that wait or are being written} */
  public int queuedBytes() {
    return queuedBytes;
  }

  /** A count that rises with each message that is accepted. */
  long sends() {
    return sends;
  }

  boolean isFinished() {
    return finished;
  }

  /** Whether the caller is the drainer, in a future's action, with messages still to write. */
  boolean waitsForCaller() {
    return nextForCaller() != null;
  }

  /** Refuses further messages, and waits until the kernel has those that were accepted. */
  void finish() throws IOException {
    synchronized (backlog) {
      finished = true;
      refuseWaiting();
    }
    // A future's action that closes the connection is on the drainer, and would wait for itself.
    drain(nextForCaller());
    synchronized (backlog) {
      try {
        while (!backlog.isEmpty()) {
          backlog.wait();
        }
      } catch (InterruptedException e) {
        throw interrupted();
      }
      throwIfFailed();
    }
  }

  private boolean fits(byte[] message) {
    return message.length <= maxBytes - queuedBytes;
  }

  /** Senders wait only behind a backlog, so their messages have a drainer. */
  private void admitWaiting() {
    for (Sender first; (first = line.peek()) != null && fits(first.message); ) {
      first.sent = enqueue(ByteBuffer.wrap(first.message));
      line.remove().turn.give();
    }
  }

  private void refuseWaiting() {
    line.forEach(sender -> sender.turn.give());
    line.clear();
  }

  private FullException full(byte[] message) {
    String behind = line.isEmpty() ? "" : " while earlier senders wait";
    return new FullException(
        "The send queue holds %d of %d bytes, and has no room for %d%s"
            .formatted(queuedBytes, maxBytes, message.length, behind));
  }

  private static IOException interrupted() {
    Thread.currentThread().interrupt();
    return new InterruptedIOException("Interrupted while waiting for the send queue");
  }

  private void checkOpen() throws IOException {
    throwIfFailed();
    if (finished) {
      throw new IOException("The connection's output is closed");
    }
  }

  private void throwIfFailed() throws IOException {
    if (failure != null) {
      throw new IOException("An earlier send failed: " + failure, failure);
    }
  }

  /** Any failure here may leave half a message on the wire, so it fails the queue. */
  private CompletableFuture<@Nullable Void> sendFirst(ByteBuffer message) throws IOException {
    try {
      sends++;
      sink.tryWrite(message);
      CompletableFuture<@Nullable Void> sent = enqueue(message);
      Message rest = backlog.peek();
      if (rest != null) {
        drainer.execute(() -> drain(rest));
      }
      return sent;
    } catch (IOException | RuntimeException | Error cause) {
      fail(cause); // Nobody has a future yet, so no action runs under the lock.
      throw cause;
    }
  }

  private CompletableFuture<@Nullable Void> enqueue(ByteBuffer rest) {
    sends++;
    if (!rest.hasRemaining()) {
      return CompletableFuture.completedFuture(null);
    }
    ByteBuffer copy = ByteBuffer.allocate(rest.remaining()).put(rest).flip();
    var message = new Message(copy, new CompletableFuture<@Nullable Void>());
    backlog.add(message);
    queuedBytes += copy.capacity();
    return message.sent;
  }

  private void drain(@Nullable Message first) {
    for (Message message = first; message != null; message = nextForCaller()) {
      try {
        sink.write(message.bytes);
        removeHead();
      } catch (IOException | RuntimeException | Error cause) {
        fail(cause);
        return;
      }
      message.sent.complete(null);
    }
  }

  private void removeHead() {
    synchronized (backlog) {
      queuedBytes -= backlog.remove().bytes.capacity();
      admitWaiting();
      continuing = backlog.isEmpty() ? null : Thread.currentThread();
      backlog.notifyAll();
    }
  }

  private @Nullable Message nextForCaller() {
    synchronized (backlog) {
      return Thread.currentThread().equals(continuing) ? backlog.peek() : null;
    }
  }

  private void fail(Throwable thrown) {
    IOException cause = thrown instanceof IOException io ? io : new IOException(thrown);
    List<Message> lost;
    synchronized (backlog) {
      failure = cause;
      lost = List.copyOf(backlog);
      backlog.clear();
      queuedBytes = 0;
      refuseWaiting();
      backlog.notifyAll();
    }
    sink.abort();
    lost.forEach(message -> message.sent.completeExceptionally(cause));
  }
}
