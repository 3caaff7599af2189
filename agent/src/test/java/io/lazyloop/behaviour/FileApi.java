package io.lazyloop.behaviour;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The ways to read and write a file. Each takes its own path through the JDK. */
enum FileApi {
  STREAM,
  RANDOM_ACCESS,
  FILES,
  HEAP_CHANNEL,
  DIRECT_CHANNEL;

  /** Runs a test on every API. */
  @Retention(RetentionPolicy.RUNTIME)
  @ParameterizedTest
  @EnumSource(FileApi.class)
  @interface Each {}

  /** Each read of the stream is one read of the API. */
  InputStream openToRead(Path path) throws IOException {
    return switch (this) {
      case STREAM -> new FileInputStream(path.toFile());
      case FILES -> Files.newInputStream(path);
      case RANDOM_ACCESS -> {
        RandomAccessFile file = new RandomAccessFile(path.toFile(), "r");
        yield input(file::read, file);
      }
      case HEAP_CHANNEL, DIRECT_CHANNEL -> {
        FileChannel channel = FileChannel.open(path);
        yield input(
            (bytes, offset, length) -> {
              ByteBuffer buffer = buffer(length);
              int count = channel.read(buffer);
              buffer.get(0, bytes, offset, buffer.position());
              return count;
            },
            channel);
      }
    };
  }

  OutputStream openToWrite(Path path) throws IOException {
    return switch (this) {
      case STREAM -> new FileOutputStream(path.toFile());
      case FILES -> Files.newOutputStream(path);
      case RANDOM_ACCESS -> {
        RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw");
        yield output(
            (bytes, offset, length) -> {
              file.write(bytes, offset, length);
              return length;
            },
            file);
      }
      case HEAP_CHANNEL, DIRECT_CHANNEL -> {
        FileChannel channel = FileChannel.open(path, CREATE, WRITE);
        yield output(
            (bytes, offset, length) -> channel.write(buffer(length).put(0, bytes, offset, length)),
            channel);
      }
    };
  }

  boolean isInterruptible() {
    return this == HEAP_CHANNEL || this == DIRECT_CHANNEL;
  }

  private ByteBuffer buffer(int length) {
    return this == DIRECT_CHANNEL ? ByteBuffer.allocateDirect(length) : ByteBuffer.allocate(length);
  }

  private interface Transfer {
    int apply(byte[] bytes, int offset, int length) throws IOException;
  }

  private static InputStream input(Transfer read, Closeable file) {
    return new InputStream() {
      @Override
      public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
      }

      @Override
      public int read(byte[] bytes, int offset, int length) throws IOException {
        return read.apply(bytes, offset, length);
      }

      @Override
      public void close() throws IOException {
        file.close();
      }
    };
  }

  private static OutputStream output(Transfer write, Closeable file) {
    return new OutputStream() {
      @Override
      public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
      }

      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        for (int written = 0; written < length; ) {
          written += write.apply(bytes, offset + written, length - written);
        }
      }

      @Override
      public void close() throws IOException {
        file.close();
      }
    };
  }
}
