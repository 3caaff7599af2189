package io.lazyloop.net;

import io.lazyloop.internal.Checks;
import io.lazyloop.internal.Threads;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.FileChannel;
import java.nio.channels.SocketChannel;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A TCP connection with buffered, blocking input and output, from a {@link Server}, a {@link
 * ConnectionPool} or {@link #open}.
 *
 * <p>It belongs to its <em>holder</em>: the running handler or exchange, or the caller of {@code
 * open}. The holder may have one thread read while another writes. Other threads use a {@link
 * SendQueue}, or {@link #abort}. Once a handler or an exchange has returned, reading, writing and
 * {@link #restartTimeout} throw {@link IllegalStateException}, also through a stream that was kept.
 * Returning while another thread is still inside such a call resets the connection.
 *
 * <p>A wait ends with a {@link java.net.SocketTimeoutException} as {@link #restartTimeout}
 * describes, and with an {@link java.io.InterruptedIOException} on an interrupt.
 */
public final class Connection implements Closeable {
  final Transport transport;
  final Lease lease = new Lease();
  final Input input;
  final Output output;

  /** Whether a server accepted it, and so releases its socket. */
  private final boolean served;

  /** Written once, by the holder. */
  private volatile @Nullable SendQueue sendQueue;

  /** Written by any thread. */
  private volatile @Nullable Object attachment;

  /** Set by whoever closes or aborts. */
  private volatile boolean closed;

  Connection(Transport transport, boolean served) {
    this.transport = transport;
    this.served = served;
    input = new Input(transport, lease);
    output = new Output(transport, lease);
    if (served) {
      lease.close();
    }
  }

  /** The same socket and attachment for a pool's next exchange, out of the last one's reach. */
  Connection successor() {
    var next = new Connection(transport, false);
    next.attachment = attachment;
    next.input.sizeLike(input);
    return next;
  }

  /**
   * Connects to a node.
   *
   * @param address the node; an unresolved name is looked up first
   * @param timeout the limit for connecting, and the connection's first {@linkplain #restartTimeout
   *     timeout}
   * @return the connection, which the caller must close
   * @throws IOException if the node cannot be reached in time
   */
  public static Connection open(InetSocketAddress address, Duration timeout) throws IOException {
    return open(address, Checks.positiveNanos(timeout, "timeout"));
  }

  static Connection open(InetSocketAddress address, long timeoutNanos) throws IOException {
    InetSocketAddress resolved =
        address.isUnresolved()
            ? new InetSocketAddress(
                InetAddress.getByName(address.getHostString()), address.getPort())
            : address;
    int millis = Math.clamp(TimeUnit.NANOSECONDS.toMillis(timeoutNanos), 1, Integer.MAX_VALUE);
    SocketChannel channel = SocketChannel.open();
    try {
      channel.socket().connect(resolved, millis);
    } catch (IOException | RuntimeException failure) {
      channel.close();
      throw failure;
    }
    return new Connection(Transport.of(channel, timeoutNanos), false);
  }

  /**
   * {@return the input} Its {@code available()} counts the buffered bytes, of which a handler
   * starts with at least one. Closing it does nothing. Wrap it in no further buffer, which would
   * swallow the start of the next request.
   */
  public InputStream in() {
    return input;
  }

  /**
   * {@return the output} It is flushed when a handler or an exchange returns; flush it yourself
   * before you wait for an answer. Closing it only flushes.
   */
  public OutputStream out() {
    return output;
  }

  /**
   * Reads a line of UTF-8 that ends in LF or CRLF. A timeout or an interrupt leaves it unread.
   *
   * @param maxBytes the longest line to accept, without its ending
   * @return the line without its ending, or null at the end of the input
   * @throws java.net.ProtocolException if the line is too long
   * @throws java.io.EOFException if the input ends inside a line
   * @throws IOException if the connection fails or times out
   */
  public @Nullable String readLine(int maxBytes) throws IOException {
    return readLine(maxBytes, StandardCharsets.UTF_8);
  }

  /**
   * As {@link #readLine(int)}, in another encoding. ISO-8859-1 keeps every byte as it came.
   *
   * @param maxBytes the longest line to accept, without its ending
   * @param charset one that writes CR and LF as ASCII does
   * @return the line without its ending, or null at the end of the input
   * @throws IOException as {@link #readLine(int)} does
   */
  public @Nullable String readLine(int maxBytes, Charset charset) throws IOException {
    Checks.atLeast(0, maxBytes, "maxBytes");
    try (var _ = lease.enter()) {
      return input.readLine(maxBytes, Objects.requireNonNull(charset, "charset"));
    }
  }

  /**
   * Writes text to {@link #out} as UTF-8.
   *
   * @param text what to write
   * @throws IOException if the connection fails or times out
   */
  public void write(String text) throws IOException {
    output.write(text.getBytes(StandardCharsets.UTF_8));
  }

  /**
   * Flushes, then sends part of a file without copying it through the heap.
   *
   * @param file the file, whose own position stays as it is
   * @param position where to start
   * @param count how many bytes to send
   * @throws IOException if not all of them could be sent, which aborts the connection
   */
  public void sendFile(FileChannel file, long position, long count) throws IOException {
    if (position < 0 || count < 0) {
      throw new IllegalArgumentException("Negative position or count: " + position + ", " + count);
    }
    try (var _ = lease.enter()) {
      output.sendFile(file, position, Math.addExact(position, count));
    }
  }

  /**
   * Flushes, and hands the output over to a queue that any thread may use, also between requests.
   * From then on the other ways to write throw {@link IllegalStateException}.
   *
   * @param maxBytes the most that may wait in the queue, and so the longest message
   * @return the queue
   * @throws IOException if the connection has failed
   */
  public SendQueue openSendQueue(int maxBytes) throws IOException {
    var queue = new SendQueue(transport, maxBytes, drain -> Threads.start("send-queue", drain));
    try (var _ = lease.enter()) {
      output.handOver();
      sendQueue = queue;
    }
    return queue;
  }

  /**
   * Starts a new timeout. All reads from now on may wait this long <em>in total</em>, so a peer
   * that trickles bytes cannot stretch it. A write may wait this long without progress, and then
   * aborts the connection. Each request and each exchange starts with its server's or pool's
   * timeout; one that streams calls this after each part.
   *
   * @param timeout a positive duration
   */
  public void restartTimeout(Duration timeout) {
    long nanos = Checks.positiveNanos(timeout, "timeout");
    try (var _ = lease.enter()) {
      transport.restartTimeout(nanos);
    }
  }

  /** {@return the peer's address} */
  public InetSocketAddress remoteAddress() {
    return transport.remoteAddress;
  }

  /**
   * Keeps an object with this connection from one request or exchange to the next.
   *
   * @param state the object, or null for none
   */
  public void attach(@Nullable Object state) {
    attachment = state;
  }

  /** {@return what was last {@linkplain #attach attached}} */
  public @Nullable Object attachment() {
    return attachment;
  }

  /**
   * {@return whether this side has neither closed nor aborted the connection, nor given it back to
   * its pool}
   */
  public boolean isOpen() {
    return !closed && transport.isOpen() && !isReturned();
  }

  private boolean isReturned() {
    return !served && lease.isClosed();
  }

  /**
   * Sends what is buffered or queued, then the end of the stream. The input stays open.
   *
   * @throws IOException if not all of it could be sent
   */
  public void shutdownOutput() throws IOException {
    try (var _ = holdOutput()) {
      endOutput();
    }
  }

  /** Ending the output needs the lease, unless a send queue has taken the output over. */
  private Lease.@Nullable Call holdOutput() {
    return hasSendQueue() ? null : lease.enter();
  }

  void endOutput() throws IOException {
    SendQueue queue = sendQueue;
    if (queue == null) {
      output.end();
    } else {
      queue.finish();
    }
    transport.shutdownOutput();
  }

  /**
   * Sends what is buffered or queued, and closes. Any thread may call this once the connection has
   * a send queue. It does nothing unless the connection {@linkplain #isOpen is open}.
   *
   * @throws IllegalStateException if called between requests, and there is no send queue
   * @throws IOException if not all of it could be sent; the connection is closed all the same
   */
  @Override
  public void close() throws IOException {
    if (isOpen()) {
      try (var _ = holdOutput()) {
        sendAndClose();
      }
    }
  }

  void sendAndClose() throws IOException {
    closed = true;
    try {
      endOutput();
    } catch (IOException failure) {
      transport.abort();
      throw failure;
    }
    if (served) {
      transport.waiters.retire();
    } else {
      transport.close();
    }
  }

  /**
   * Resets the connection at once and drops unsent bytes. Any thread may call this. It does nothing
   * to a connection that is back in its pool.
   */
  public void abort() {
    // This sets the flag and then looks at the lease; the pool ends the lease and then looks at the
    // flag. So a socket that this resets is never lent again.
    closed = true;
    if (!isReturned()) {
      transport.abort();
    }
  }

  /** Takes the connection back from a handler or an exchange that returned, and flushes. */
  void endLease() throws IOException {
    if (!lease.close()) {
      transport.abort();
      throw new IllegalStateException(
          "A handler or exchange returned while another thread was still using its " + this);
    }
    output.sendBuffered();
  }

  /** A count that rises whenever bytes go to the socket or the send queue. */
  long sends() {
    SendQueue queue = sendQueue;
    return output.sends() + (queue == null ? 0 : queue.sends());
  }

  /** Whether something has gone since {@link #sends} gave this count, and no end of stream. */
  boolean isInsideMessageSince(long sends) {
    SendQueue queue = sendQueue;
    return sends() != sends && (queue == null ? output.isWritable() : !queue.isFinished());
  }

  /** Called by the pool, after {@link #endLease}. */
  boolean isReusable() {
    return !closed
        && transport.isOpen()
        && !transport.isSpent()
        && output.isWritable()
        && input.buffered() == 0;
  }

  void releaseBuffers() {
    input.release();
    output.release();
  }

  boolean hasSendQueue() {
    return sendQueue != null;
  }

  boolean sendQueueWaitsForCaller() {
    SendQueue queue = sendQueue;
    return queue != null && queue.waitsForCaller();
  }

  boolean hasQueuedOutput() {
    SendQueue queue = sendQueue;
    return queue != null && queue.queuedBytes() > 0;
  }

  @Override
  public String toString() {
    return "connection with " + transport.remoteAddress;
  }
}
