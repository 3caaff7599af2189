package io.lazyloop.jmh;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Reads of 4 KB from a file in the page cache. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@SuppressWarnings("NullAway.Init") // JMH calls the set-up first.
public class FileBenchmark {
  private static final int READERS = 16;
  private static final int READS = 1_000;

  private final List<ByteBuffer> buffers =
      Stream.generate(BlockFile::newBuffer).limit(READERS).toList();
  private Path path;
  private BlockFile file;

  @Setup
  public void create() throws IOException {
    path = BlockFile.write(Files.createTempFile("lazyloop-bench", ".blocks"));
    file = BlockFile.cached(path);
  }

  @TearDown
  public void delete() throws IOException {
    file.close();
    Files.delete(path);
  }

  @Benchmark
  @OperationsPerInvocation(READERS * READS)
  public void cachedRead(Crew crew) {
    crew.run(
        READERS,
        reader -> {
          for (int i = 0; i < READS; i++) {
            file.readAnyBlock(buffers.get(reader));
          }
        });
  }
}
