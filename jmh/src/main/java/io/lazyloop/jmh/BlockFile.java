package io.lazyloop.jmh;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.util.concurrent.ThreadLocalRandom;

/** A 16 MB file of 4 KB blocks. Each begins with its number, so that a read can be checked. */
public final class BlockFile implements Closeable {
  private static final int BLOCK_BYTES = 4096;
  private static final int BLOCKS = 4096;

  private final FileChannel channel;

  private BlockFile(FileChannel channel) {
    this.channel = channel;
  }

  public static BlockFile cached(Path path) throws IOException {
    return new BlockFile(FileChannel.open(path));
  }

  /** Every read goes to the device. */
  public static BlockFile uncached(Path path) throws IOException {
    try {
      // By name, since javac's warning about this class cannot be suppressed.
      Object direct =
          Class.forName("com.sun.nio.file.ExtendedOpenOption").getField("DIRECT").get(null);
      return new BlockFile(FileChannel.open(path, (OpenOption) direct));
    } catch (ReflectiveOperationException e) {
      throw new IOException("this JDK has no direct I/O", e);
    }
  }

  public static Path write(Path path) throws IOException {
    try (var channel = FileChannel.open(path, CREATE, WRITE)) {
      ByteBuffer block = newBuffer();
      for (long number = 0; number < BLOCKS; number++) {
        channel.write(block.clear().putLong(0, number));
      }
      channel.force(true);
    }
    return path;
  }

  /** Aligned, as direct I/O demands. */
  public static ByteBuffer newBuffer() {
    return ByteBuffer.allocateDirect(2 * BLOCK_BYTES)
        .alignedSlice(BLOCK_BYTES)
        .slice(0, BLOCK_BYTES);
  }

  public void readAnyBlock(ByteBuffer buffer) throws IOException {
    long number = ThreadLocalRandom.current().nextInt(BLOCKS);
    if (channel.read(buffer.clear(), number * BLOCK_BYTES) != BLOCK_BYTES
        || buffer.getLong(0) != number) {
      throw new IllegalStateException("block " + number + " was read wrongly");
    }
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }
}
