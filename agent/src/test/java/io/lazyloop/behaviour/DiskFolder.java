package io.lazyloop.behaviour;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;

/** Files on the build's disk: the system's temporary folder may be memory, which is never cold. */
final class DiskFolder implements AutoCloseable {
  private final Path root;

  DiskFolder() {
    try {
      root =
          Files.createTempDirectory(
              Path.of(System.getProperty("behaviour.disk", System.getProperty("java.io.tmpdir"))),
              "behaviour");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A new name, with no file yet. */
  Path name() {
    return root.resolve(Long.toHexString(ThreadLocalRandom.current().nextLong()));
  }

  Path cached(byte[] content) throws IOException {
    return Files.write(name(), content);
  }

  /** A file that is not in the page cache, where the system lets a program see to that. */
  Path cold(byte[] content) throws IOException {
    Path file = cached(content);
    Libc.evict(file);
    return file;
  }

  @Override
  public void close() throws IOException {
    try (Stream<Path> files = Files.list(root)) {
      for (Path file : files.toList()) {
        Files.delete(file);
      }
    }
    Files.delete(root);
  }
}
