package io.lazyloop.net;

import static java.nio.channels.SelectionKey.OP_READ;
import static java.nio.channels.SelectionKey.OP_WRITE;

import java.io.EOFException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.FileChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.util.concurrent.TimeUnit;

/** Blocking reads and writes, with timeouts, on a non-blocking socket that a watcher watches. */
final class Transport implements SocketWaiters.Interest, SendQueue.Sink {
  /** The JDK copies all of a heap buffer for each attempt, however little the socket takes. */
  private static final int MAX_BYTES_PER_CALL = 64 * 1024;

  final SocketWaiters waiters = new SocketWaiters(this);
  final InetSocketAddress remoteAddress;
  private final SocketChannel channel;
  private final SelectionKey key;
  private final Watcher watcher;

  /** Written by the connection's holder. */
  private volatile long timeoutNanos;

  /** What is left of the timeout for reads. Written by the holder, then by the reading thread. */
  private long readBudgetNanos;

  /** Written by whoever moves bytes or ends a request. */
  private volatile long lastActiveNanos = System.nanoTime();

  /** Set by whoever meets an error, a timeout or the end of input. */
  private volatile boolean spent;

  private Transport(SocketChannel channel, long timeoutNanos) throws IOException {
    this.channel = channel;
    remoteAddress = (InetSocketAddress) channel.getRemoteAddress();
    channel.configureBlocking(false);
    channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
    watcher = Watcher.acquire();
    try {
      key = channel.register(watcher.selector, 0, waiters);
    } catch (IOException | RuntimeException | Error failure) {
      watcher.release();
      throw failure;
    }
    restartTimeout(timeoutNanos);
  }

  /** Takes over a connected channel, and closes it on failure. */
  static Transport of(SocketChannel channel, long timeoutNanos) throws IOException {
    try {
      return new Transport(channel, timeoutNanos);
    } catch (IOException | RuntimeException | Error failure) {
      channel.close();
      throw failure;
    }
  }

  void restartTimeout(long nanos) {
    timeoutNanos = nanos;
    readBudgetNanos = nanos;
  }

  /** Reads what is there: 0 if nothing is, -1 at the end. */
  int tryRead(ByteBuffer target) throws IOException {
    int count = readAhead(target);
    if (count < 0) {
      spent = true;
    }
    return count;
  }

  /** As {@link #tryRead}, but the end of input is left for a later read to meet. */
  int readAhead(ByteBuffer target) throws IOException {
    int limit = target.limit();
    target.limit(target.position() + Math.min(target.remaining(), MAX_BYTES_PER_CALL));
    try {
      return channel.read(target);
    } catch (IOException failure) {
      throw spend(failure);
    } finally {
      target.limit(limit);
    }
  }

  /**
   * Reads at least one byte, or returns -1. All waits draw on one budget, so a trickle ends too.
   */
  int read(ByteBuffer target) throws IOException {
    int count;
    while ((count = tryRead(target)) == 0) {
      readBudgetNanos -= await(OP_READ, readBudgetNanos);
    }
    return count;
  }

  @Override
  public void tryWrite(ByteBuffer source) throws IOException {
    int start = source.position();
    int limit = source.limit();
    try {
      while (source.position() < limit) {
        source.limit(source.position() + Math.min(limit - source.position(), MAX_BYTES_PER_CALL));
        channel.write(source);
        if (source.hasRemaining()) {
          break;
        }
      }
    } catch (IOException failure) {
      throw spend(failure);
    } finally {
      source.limit(limit);
    }
    if (source.position() > start) {
      touch();
    }
  }

  @Override
  public void write(ByteBuffer source) throws IOException {
    long leftNanos = timeoutNanos;
    while (true) {
      int before = source.position();
      tryWrite(source);
      if (!source.hasRemaining()) {
        return;
      }
      leftNanos = awaitRoom(source.position() > before ? timeoutNanos : leftNanos);
    }
  }

  void transfer(FileChannel file, long position, long end) throws IOException {
    long leftNanos = timeoutNanos;
    while (position < end) {
      long sent;
      try {
        sent = file.transferTo(position, end - position, channel);
        if (sent == 0 && position >= file.size()) {
          throw new EOFException("The file ends before byte " + end);
        }
      } catch (IOException failure) {
        abort();
        throw failure;
      }
      position += sent;
      leftNanos = sent > 0 ? timeoutNanos : awaitRoom(leftNanos);
    }
  }

  /**
   * Waits until the socket takes more, and returns the time left. A timeout resets the connection,
   * because half a message has been sent.
   */
  private long awaitRoom(long leftNanos) throws IOException {
    try {
      return leftNanos - await(OP_WRITE, leftNanos);
    } catch (IOException gaveUp) {
      abort();
      throw gaveUp;
    }
  }

  /** Returns how long it waited. */
  private long await(int op, long nanos) throws IOException {
    if (Thread.currentThread().isInterrupted()) {
      throw spend(new InterruptedIOException("Interrupted while waiting for " + remoteAddress));
    }
    if (nanos <= 0) {
      throw spend(
          new SocketTimeoutException(
              "Waited %d ms for %s to %s"
                  .formatted(
                      TimeUnit.NANOSECONDS.toMillis(timeoutNanos),
                      remoteAddress,
                      op == OP_READ ? "send" : "receive")));
    }
    long start = System.nanoTime();
    waiters.await(op, nanos);
    return System.nanoTime() - start;
  }

  private IOException spend(IOException failure) {
    spent = true;
    return failure;
  }

  /** Whether an error, a timeout or the end of input makes this socket unfit for more requests. */
  boolean isSpent() {
    return spent;
  }

  void touch() {
    lastActiveNanos = System.nanoTime();
  }

  long quietNanos() {
    return System.nanoTime() - lastActiveNanos;
  }

  void shutdownOutput() throws IOException {
    try {
      channel.shutdownOutput();
    } catch (IOException failure) {
      throw spend(failure);
    }
  }

  boolean isOpen() {
    return channel.isOpen();
  }

  /** Closes with a reset, so that the peer cannot take what it got for all there was. */
  @Override
  public void abort() {
    spent = true;
    try {
      channel.setOption(StandardSocketOptions.SO_LINGER, 0);
    } catch (IOException alreadyGone) {
      // Then there is nobody to reset.
    }
    close();
  }

  void close() {
    try {
      channel.close();
    } catch (IOException failure) {
      Log.debug("Closing a connection failed", failure);
    }
    if (waiters.close()) {
      watcher.release();
    }
    waiters.retire();
  }

  @Override
  public void watch(int ops, boolean added) {
    try {
      key.interestOps(ops);
    } catch (CancelledKeyException closed) {
      return; // The closer wakes the waiters.
    }
    if (added) {
      key.selector().wakeup();
    }
  }
}
