package io.lazyloop.net;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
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
    for (int count = 1; count > 0 && buffered() < MAX_BUFFER; ) {
      count = append(transport.readAhead(room()));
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

  /** The line stays in the buffer until it is whole, so a timeout or an interrupt loses nothing. */
  @Nullable String readLine(int maxBytes, Charset charset) throws IOException {
    int length = lineLength(0);
    // The last byte may be the CR of a CRLF.
    while (length == buffered() && length - 1 <= maxBytes) {
      if (fill(true) < 0) {
        if (length == 0) {
          return null;
        }
        position = limit;
        throw new EOFException("The input ended inside a line");
      }
      length = lineLength(length);
    }
    int start = position;
    position += Math.min(length + 1, buffered());
    boolean crLf = length > 0 && buffer[start + length - 1] == '\r';
    int textLength = crLf ? length - 1 : length;
    if (textLength > maxBytes) {
      throw new ProtocolException("A line is longer than " + maxBytes + " bytes");
    }
    return new String(buffer, start, textLength, charset);
  }

  /** Counts the buffered bytes before the first LF, of which so many are known. */
  private int lineLength(int known) {
    int end = position + known;
    while (end < limit && buffer[end] != '\n') {
      end++;
    }
    return end - position;
  }

  /** Reads on. The buffer's size follows the traffic, as most requests get a new one. */
  private int fill(boolean wait) throws IOException {
    int count = append(wait ? transport.read(room()) : transport.tryRead(room()));
    if (limit == buffer.length) {
      nextBufferSize = Math.clamp(4L * limit, MIN_BUFFER, MAX_BUFFER);
    } else if (limit < nextBufferSize / 2) {
      nextBufferSize = Math.max(MIN_BUFFER, nextBufferSize / 2);
    }
    return count;
  }

  /** The space behind the buffered bytes. Only a long line makes the buffer exceed its maximum. */
  private ByteBuffer room() {
    int kept = buffered();
    int size = Math.clamp(2L * Integer.highestOneBit(kept), nextBufferSize, Integer.MAX_VALUE);
    boolean suits = buffer.length >= size && buffer.length <= Math.max(size, MAX_BUFFER);
    if (!suits || position > 0) {
      byte[] target = suits ? buffer : new byte[size];
      System.arraycopy(buffer, position, target, 0, kept);
      buffer = target;
      position = 0;
      limit = kept;
    }
    return ByteBuffer.wrap(buffer, limit, buffer.length - limit);
  }

  private int append(int count) {
    limit += Math.max(0, count);
    received += Math.max(0, count);
    return count;
  }
}
