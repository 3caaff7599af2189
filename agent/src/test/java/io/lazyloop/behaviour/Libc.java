package io.lazyloop.behaviour;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import org.junit.jupiter.api.condition.OS;

/** The few C functions that the tests need and the JDK does not offer. */
final class Libc {
  private static final long SYS_IO_URING_SETUP = 425;
  private static final int IO_URING_PARAMS_BYTES = 120;
  private static final int POSIX_FADV_DONTNEED = 4;

  private Libc() {}

  /**
   * Whether {@code backend=auto} can take io_uring, which it does not try under a seccomp filter.
   */
  static boolean allowsIoUring() {
    int prGetSeccomp = 21;
    if (!OS.LINUX.isCurrentOs() || call("prctl", prGetSeccomp) > 0) {
      return false;
    }
    try (Arena arena = Arena.ofConfined()) {
      int ring =
          call("syscall", SYS_IO_URING_SETUP, 1, arena.allocate(IO_URING_PARAMS_BYTES).address());
      return ring >= 0 && call("close", ring) == 0;
    }
  }

  /**
   * Writes a file out and drops it from the page cache, so that its next read needs the disk. Linux
   * only.
   */
  static void evict(Path file) {
    if (!OS.LINUX.isCurrentOs()) {
      return;
    }
    try (Arena arena = Arena.ofConfined()) {
      int fd = call("open", arena.allocateFrom(file.toString()).address(), 0);
      assertThat(call("fdatasync", fd)).isZero();
      assertThat(call("posix_fadvise", fd, 0, 0, POSIX_FADV_DONTNEED)).isZero();
      call("close", fd);
    }
  }

  static Path fifo(Path path) {
    try (Arena arena = Arena.ofConfined()) {
      assertThat(call("mkfifo", arena.allocateFrom(path.toString()).address(), 0600)).isZero();
      return path;
    }
  }

  /** A counter in a file of {@code /proc}, whose lines have the form "name: number". */
  static long count(String file, String name) throws IOException {
    return Files.readAllLines(Path.of(file)).stream()
        .filter(line -> line.startsWith(name + ": "))
        .mapToLong(line -> Long.parseLong(line.substring(name.length() + 2)))
        .findFirst()
        .orElseThrow();
  }

  /** Calls a function whose arguments are all integers or addresses, each in a register. */
  static int call(String name, long... arguments) {
    MemoryLayout[] layouts =
        Collections.nCopies(arguments.length, JAVA_LONG).toArray(MemoryLayout[]::new);
    Linker linker = Linker.nativeLinker();
    try {
      return (int)
          linker
              .downcallHandle(
                  linker.defaultLookup().findOrThrow(name),
                  FunctionDescriptor.of(JAVA_INT, layouts))
              .invokeWithArguments(Arrays.stream(arguments).boxed().toList());
    } catch (Throwable e) {
      throw new LinkageError(name, e);
    }
  }
}
