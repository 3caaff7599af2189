package io.lazyloop.faults;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.channels.WritableByteChannel;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.LongAdder;

/** A connection on which every byte is a function of a seed, so that each is checked on arrival. */
final class Wire implements Closeable {
  private final Socket socket;
  private final InputStream in;
  private final OutputStream out;
  private final LongAdder checkedBytes;

  /** Written by the reading thread alone. */
  private boolean impatient;

  Wire(Socket socket, LongAdder checkedBytes) throws IOException {
    this.socket = socket;
    this.checkedBytes = checkedBytes;
    socket.setTcpNoDelay(true);
    socket.setSendBufferSize(32 * 1024);
    SocketChannel channel = socket.getChannel();
    // Streams over a channel use its read and write; those of its adaptor take another path.
    boolean direct = channel != null && socket.getLocalPort() % 4 < 2;
    in = direct ? new ChannelInput(channel) : socket.getInputStream();
    out =
        direct ? Channels.newOutputStream((WritableByteChannel) channel) : socket.getOutputStream();
  }

  static byte[] payload(long seed, int length) {
    byte[] bytes = new byte[length];
    new SplittableRandom(seed).nextBytes(bytes);
    return bytes;
  }

  /** Makes reads time out and try again, where they can time out. */
  void beImpatient() throws SocketException {
    impatient = true;
    socket.setSoTimeout(1);
  }

  Socket socket() {
    return socket;
  }

  void write(byte[] bytes) throws IOException {
    out.write(bytes);
  }

  /** Reads exactly these bytes. Those that came before an exception have been checked too. */
  void expect(byte[] expected) throws IOException {
    byte[] bytes = new byte[Math.min(expected.length, 20_000)];
    for (int at = 0; at < expected.length; ) {
      int count = read(bytes, 0, Math.min(bytes.length, expected.length - at));
      if (count < 0) {
        throw new EOFException("after " + at + " of " + expected.length + " bytes");
      }
      if (count == 0 || !Arrays.equals(bytes, 0, count, expected, at, at + count)) {
        throw new AssertionError("a read of " + count + " at byte " + at + " is corrupt");
      }
      at += count;
      checkedBytes.add(count);
    }
  }

  /** One read, which outlasts timeouts if it was told to cause them. */
  int read(byte[] bytes, int offset, int length) throws IOException {
    while (true) {
      try {
        return in.read(bytes, offset, length);
      } catch (SocketTimeoutException e) {
        if (!impatient) {
          throw new AssertionError("a read without a timeout timed out", e);
        }
      }
    }
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }

  private static final class ChannelInput extends InputStream {
    private final SocketChannel channel;

    ChannelInput(SocketChannel channel) {
      this.channel = channel;
    }

    @Override
    public int read() {
      throw new UnsupportedOperationException();
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
      return channel.read(ByteBuffer.wrap(bytes, offset, length));
    }
  }
}
