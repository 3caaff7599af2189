package io.lazyloop.net;

import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A connection's buffered input. All fields are written by the one thread that reads. The stream's
 * methods enter the lease, and the caller of {@link #readLine} has; the others are for the server
 * and the pool.
 */
final class Input extends InputStream {
  private static final byte[] NONE = {};
  private static final int MIN_BUFFER = 1024;
  private static final int MAX_BUFFER = 16 * 1024;

  private final Transport transport;
  private final Lease lease;
  private byte[] buffer = NONE;
  private int position;
  private int limit;
  private int nextBufferSize = MIN_BUFFER;
  private long received;

  Input(Transport transport, Lease lease) {
    this.transport = transport;
    this.lease = lease;
  }

  /** Starts with the buffer size that an earlier input of the same socket has learnt. */
  void sizeLike(Input earlier) {
    nextBufferSize = earlier.nextBufferSize;
  }

  /**
   * The bytes that are buffered, or else those that the socket has now: 0 if none, -1 at the end.
   */
  int poll() throws IOException {
    return position < limit ? limit - position : fill(false);
  }

  /**
   * Reads on behind what is buffered, which is the only way to learn of a reset that followed it.
   * It gives up on a request that is larger than the largest buffer.
   */
  void checkNotReset() throws IOException {
    int count = 1;
    while (count > 0 && limit < MAX_BUFFER) {
      if (limit == buffer.length) {
        buffer = Arrays.copyOf(buffer, MAX_BUFFER);
      }
      count = transport.readAhead(ByteBuffer.wrap(buffer, limit, buffer.length - limit));
      limit += Math.max(0, count);
      received += Math.max(0, count);
    }
  }

  /** Drops the buffer unless it holds unread bytes. */
  void release() {
    if (position == limit) {
      buffer = NONE;
      position = 0;
      limit = 0;
    }
  }

  /** How many bytes callers have taken so far. */
  long consumed() {
    return received - buffered();
  }

  int buffered() {
    return limit - position;
  }

  @Override
  public int available() {
    try (var _ = lease.enter()) {
      return buffered();
    }
  }

  @Override
  public int read() throws IOException {
    try (var _ = lease.enter()) {
      return position < limit || fill(true) > 0 ? buffer[position++] & 0xff : -1;
    }
  }

  @Override
  public int read(byte[] target, int offset, int length) throws IOException {
    try (var _ = lease.enter()) {
      Objects.checkFromIndexSize(offset, length, target.length);
      if (length == 0) {
        return 0;
      }
      if (position == limit) {
        if (length >= MAX_BUFFER) {
          int count = transport.read(ByteBuffer.wrap(target, offset, length));
          received += Math.max(count, 0);
          return count;
        }
        if (fill(true) < 0) {
          return -1;
        }
      }
      int count = Math.min(length, limit - position);
      System.arraycopy(buffer, position, target, offset, count);
      position += count;
      return count;
    }
  }

  @Nullable String readLine(int maxBytes, Charset charset) throws IOException {
    ByteArrayOutputStream earlier = null;
    while (position < limit || fillOrPutBack(earlier) > 0) {
      int start = position;
      int end = start;
      while (end < limit && buffer[end] != '\n') {
        end++;
      }
      boolean complete = end < limit;
      position = complete ? end + 1 : end;
      if (complete && earlier == null) {
        return decodeLine(buffer, start, end, maxBytes, charset);
      }
      if (earlier == null) {
        earlier = new ByteArrayOutputStream();
      }
      earlier.write(buffer, start, end - start);
      if (complete) {
        return decodeLine(earlier.toByteArray(), 0, earlier.size(), maxBytes, charset);
      }
      if (earlier.size() - 1 > maxBytes) { // The last byte may be the CR of a CRLF.
        throw tooLong(maxBytes);
      }
    }
    if (earlier != null) {
      throw new EOFException("The input ended inside a line");
    }
    return null;
  }

  /** A caller may read on after a timeout or an interrupt, and must then get the whole line. */
  private int fillOrPutBack(@Nullable ByteArrayOutputStream startOfLine) throws IOException {
    try {
      return fill(true);
    } catch (InterruptedIOException cutShort) {
      if (startOfLine != null) {
        buffer = startOfLine.toByteArray();
        position = 0;
        limit = buffer.length;
      }
      throw cutShort;
    }
  }

  private static String decodeLine(byte[] bytes, int start, int end, int maxBytes, Charset charset)
      throws ProtocolException {
    int length = end > start && bytes[end - 1] == '\r' ? end - start - 1 : end - start;
    if (length > maxBytes) {
      throw tooLong(maxBytes);
    }
    return new String(bytes, start, length, charset);
  }

  private static ProtocolException tooLong(int maxBytes) {
    return new ProtocolException("A line is longer than " + maxBytes + " bytes");
  }

  /** Refills the empty buffer. Its size follows the traffic, as most requests get a new one. */
  private int fill(boolean wait) throws IOException {
    if (buffer.length < nextBufferSize) {
      buffer = new byte[nextBufferSize];
    }
    ByteBuffer target = ByteBuffer.wrap(buffer);
    int count = wait ? transport.read(target) : transport.tryRead(target);
    position = 0;
    limit = target.position();
    received += limit;
    if (count == buffer.length) {
      nextBufferSize = Math.min(MAX_BUFFER, count * 4);
    } else if (count < nextBufferSize / 2) {
      nextBufferSize = Math.max(MIN_BUFFER, nextBufferSize / 2);
    }
    return count;
  }
}
