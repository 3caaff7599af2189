package io.lazyloop.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.foreign.Arena;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;

/** One end of a connection, whichever of the JDK's interfaces it is used through. */
interface End extends Closeable {
  /** One read call. */
  int read(byte[] bytes, int offset, int length) throws IOException;

  /** Writes all the bytes. */
  void write(byte[] bytes) throws IOException;

  void shutdownInput() throws IOException;

  void shutdownOutput() throws IOException;

  boolean isOpen();

  /** The socket or its adaptor; TCP only. */
  Socket socket();

  /** The channel; null for a plain socket. */
  default SocketChannel channel() {
    return socket().getChannel();
  }

  /** Reads one byte into a larger buffer, so that the read is short; -1 at the end. */
  default int readLoneByte() throws IOException {
    byte[] bytes = new byte[16];
    int count = read(bytes, 0, bytes.length);
    assertThat(count).isIn(1, -1);
    return count < 0 ? -1 : bytes[0] & 0xff;
  }

  default void writeByte(int value) throws IOException {
    write(new byte[] {(byte) value});
  }

  default byte[] readFully(int length) throws IOException {
    byte[] bytes = new byte[length];
    for (int filled = 0; filled < length; ) {
      int count = read(bytes, filled, length - filled);
      if (count <= 0) {
        throw new EOFException("read returned " + count + " after " + filled + " of " + length);
      }
      filled += count;
    }
    return bytes;
  }

  default byte[] readToEnd(int bytesPerRead) throws IOException {
    ByteArrayOutputStream all = new ByteArrayOutputStream();
    byte[] bytes = new byte[bytesPerRead];
    for (int count; (count = read(bytes, 0, bytes.length)) != -1; ) {
      if (count == 0) {
        throw new AssertionError("a blocking read returned 0");
      }
      all.write(bytes, 0, count);
    }
    return all.toByteArray();
  }

  /** Closes with a TCP reset. */
  default void reset() throws IOException {
    socket().setSoLinger(true, 0);
    close();
  }

  /** An end used through the streams of a socket or of a channel's adaptor. */
  record Streams(Socket socket, InputStream in, OutputStream out) implements End {
    static End of(Socket socket, int timeoutMillis) throws IOException {
      socket.setSoTimeout(timeoutMillis);
      return new Streams(socket, socket.getInputStream(), socket.getOutputStream());
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
      return in.read(bytes, offset, length);
    }

    @Override
    public void write(byte[] bytes) throws IOException {
      out.write(bytes);
    }

    @Override
    public void shutdownInput() throws IOException {
      socket.shutdownInput();
    }

    @Override
    public void shutdownOutput() throws IOException {
      socket.shutdownOutput();
    }

    @Override
    public boolean isOpen() {
      return !socket.isClosed();
    }

    @Override
    public void close() throws IOException {
      socket.close();
    }
  }

  /** An end used through a blocking channel, with one buffer a call or with two. */
  record Buffers(SocketChannel channel, boolean direct, boolean vectored) implements End {
    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
      if (vectored) {
        return (int) channel.read(halves(bytes, offset, length));
      }
      if (!direct) {
        return channel.read(ByteBuffer.wrap(bytes, offset, length));
      }
      try (Arena arena = Arena.ofConfined()) {
        ByteBuffer buffer = arena.allocate(length + 3).asByteBuffer().position(3);
        int count = channel.read(buffer);
        buffer.get(3, bytes, offset, buffer.position() - 3);
        return count;
      }
    }

    @Override
    public void write(byte[] bytes) throws IOException {
      if (vectored) {
        ByteBuffer[] halves = halves(bytes, 0, bytes.length);
        do {
          channel.write(halves);
        } while (halves[1].hasRemaining());
        return;
      }
      try (Arena arena = Arena.ofConfined()) {
        ByteBuffer buffer =
            direct
                ? arena.allocate(bytes.length + 3).asByteBuffer().put(3, bytes).position(3)
                : ByteBuffer.wrap(bytes);
        do {
          channel.write(buffer);
        } while (buffer.hasRemaining());
      }
    }

    @Override
    public void shutdownInput() throws IOException {
      channel.shutdownInput();
    }

    @Override
    public void shutdownOutput() throws IOException {
      channel.shutdownOutput();
    }

    @Override
    public boolean isOpen() {
      return channel.isOpen();
    }

    @Override
    public Socket socket() {
      return channel.socket();
    }

    @Override
    public void close() throws IOException {
      channel.close();
    }

    private static ByteBuffer[] halves(byte[] bytes, int offset, int length) {
      int first = length / 2;
      return new ByteBuffer[] {
        ByteBuffer.wrap(bytes, offset, first),
        ByteBuffer.wrap(bytes, offset + first, length - first)
      };
    }
  }
}
