package io.lazyloop.faults;

import static java.nio.file.StandardOpenOption.READ;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.SplittableRandom;

/** A file of seeded blocks, read past the page cache where the file system can do that. */
final class DirectFile {
  static final int BLOCK = 4096;
  private static final int BLOCKS = 64;

  private final Path path;
  private final OpenOption option;

  DirectFile(Path path) throws Exception {
    this.path = path;
    try (OutputStream out = Files.newOutputStream(path)) {
      for (int block = 0; block < BLOCKS; block++) {
        out.write(Wire.payload(block, BLOCK));
      }
    }
    // By name, since the compiler warns of this class whatever is suppressed.
    OpenOption direct =
        (OpenOption)
            Class.forName("com.sun.nio.file.ExtendedOpenOption").getField("DIRECT").get(null);
    option = works(direct) ? direct : READ;
  }

  void readAndCheck(SplittableRandom random) throws IOException {
    int block = random.nextInt(BLOCKS);
    if (!Arrays.equals(read(option, block), Wire.payload(block, BLOCK))) {
      throw new AssertionError("block " + block + " is corrupt");
    }
  }

  private boolean works(OpenOption candidate) {
    try {
      return read(candidate, 0).length == BLOCK;
    } catch (IOException | UnsupportedOperationException refused) {
      return false;
    }
  }

  private byte[] read(OpenOption how, int block) throws IOException {
    try (FileChannel channel = FileChannel.open(path, how)) {
      ByteBuffer buffer = ByteBuffer.allocate(BLOCK);
      channel.read(buffer, (long) block * BLOCK);
      return buffer.array();
    }
  }
}
