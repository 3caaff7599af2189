package io.lazyloop.net;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.Arrays;
import java.util.Objects;

/**
 * A connection's buffered output. All fields are written by the one thread that writes. The
 * stream's methods enter the lease; the callers of the others have entered it, or ended it.
 */
final class Output extends OutputStream {
  private static final byte[] NONE = {};
  private static final int MIN_BUFFER = 256;
  private static final int MAX_BUFFER = 16 * 1024;

  private final Transport transport;
  private final Lease lease;
  private byte[] buffer = NONE;
  private int count;
  private long sends;
  private boolean ended;
  private boolean handedOver;

  Output(Transport transport, Lease lease) {
    this.transport = transport;
    this.lease = lease;
  }

  @Override
  public void write(int value) throws IOException {
    try (var _ = lease.enter()) {
      makeRoom(1);
      buffer[count++] = (byte) value;
    }
  }

  @Override
  public void write(byte[] source, int offset, int length) throws IOException {
    Objects.checkFromIndexSize(offset, length, source.length);
    try (var _ = lease.enter()) {
      if (length >= MAX_BUFFER) {
        checkUsable();
        sendBuffered();
        send(ByteBuffer.wrap(source, offset, length));
      } else {
        makeRoom(length);
        System.arraycopy(source, offset, buffer, count, length);
        count += length;
      }
    }
  }

  /** After the lease there is nothing to flush, so a wrapper can still be closed then. */
  @Override
  public void flush() throws IOException {
    if (lease.tryEnter()) {
      try {
        sendBuffered();
      } finally {
        lease.exit();
      }
    }
  }

  void sendBuffered() throws IOException {
    if (count > 0) {
      ByteBuffer pending = ByteBuffer.wrap(buffer, 0, count);
      count = 0;
      send(pending);
    }
  }

  void sendFile(FileChannel file, long position, long end) throws IOException {
    checkUsable();
    sendBuffered();
    sends++;
    transport.transfer(file, position, end);
  }

  private void send(ByteBuffer bytes) throws IOException {
    sends++;
    transport.write(bytes);
  }

  /** How often bytes have been handed to the socket. */
  long sends() {
    return sends;
  }

  /** Only flushes, so that a wrapper in a try-with-resources leaves the connection open. */
  @Override
  public void close() throws IOException {
    flush();
  }

  /** Drops the buffer, with whatever it holds. */
  void release() {
    buffer = NONE;
    count = 0;
  }

  /** Flushes, and refuses further writes because the output is shut down. */
  void end() throws IOException {
    ended = true;
    sendBuffered();
  }

  /** Flushes, and refuses further writes because a send queue takes over. */
  void handOver() throws IOException {
    checkUsable();
    sendBuffered();
    handedOver = true;
  }

  boolean isWritable() {
    return !ended && !handedOver;
  }

  private void checkUsable() throws IOException {
    if (handedOver) {
      throw new IllegalStateException("This connection's output belongs to its send queue");
    }
    if (ended || !transport.isOpen()) {
      throw new IOException("The connection's output is closed");
    }
  }

  private void makeRoom(int length) throws IOException {
    checkUsable();
    if (count + length > MAX_BUFFER) {
      sendBuffered();
    }
    if (count + length > buffer.length) {
      buffer = Arrays.copyOf(buffer, Math.clamp(2L * (count + length), MIN_BUFFER, MAX_BUFFER));
    }
  }
}
