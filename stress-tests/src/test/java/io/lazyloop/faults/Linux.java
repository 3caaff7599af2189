package io.lazyloop.faults;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.File;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** What a JVM does to itself to cause a fault. Limits and signals touch this process alone. */
final class Linux {
  static final int RLIMIT_FSIZE = 1;
  static final int RLIMIT_CORE = 4;
  static final int RLIMIT_NPROC = 6;
  static final int RLIMIT_NOFILE = 7;
  static final long PID = ProcessHandle.current().pid();

  private static final Linker LINKER = Linker.nativeLinker();

  /** Every argument travels in a register, so a function ignores those that it does not take. */
  private static final MethodHandle CALL =
      LINKER.downcallHandle(
          FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG));

  private Linux() {}

  static int call(String function, long... given) {
    long[] all = Arrays.copyOf(given, 5);
    try {
      return (int)
          CALL.invokeExact(
              LINKER.defaultLookup().findOrThrow(function), all[0], all[1], all[2], all[3], all[4]);
    } catch (Throwable e) {
      throw new LinkageError(function, e);
    }
  }

  static void require(String function, long... arguments) {
    if (call(function, arguments) != 0) {
      throw new IllegalStateException(function + " failed");
    }
  }

  /** Sets a soft limit, and returns the one before. */
  static long limit(int resource, long value) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment limits = arena.allocate(JAVA_LONG, 2);
      require("getrlimit", resource, limits.address());
      long before = limits.get(JAVA_LONG, 0);
      limits.set(JAVA_LONG, 0, value);
      require("setrlimit", resource, limits.address());
      return before;
    }
  }

  /** The bytes that glibc's malloc has handed out, the JVM's included; 0 on another C library. */
  static long mallocBytes() {
    Optional<MemorySegment> mallinfo = LINKER.defaultLookup().find("mallinfo2");
    if (mallinfo.isEmpty()) {
      return 0;
    }
    int mappedField = 4;
    int inUseField = 7;
    FunctionDescriptor shape =
        FunctionDescriptor.of(
            MemoryLayout.structLayout(MemoryLayout.sequenceLayout(10, JAVA_LONG)));
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment fields =
          (MemorySegment) LINKER.downcallHandle(mallinfo.get(), shape).invoke(arena);
      return fields.getAtIndex(JAVA_LONG, mappedField) + fields.getAtIndex(JAVA_LONG, inUseField);
    } catch (Throwable e) {
      throw new LinkageError("mallinfo2", e);
    }
  }

  /** The numbered entries of a folder of {@code /proc/self}. */
  static List<Integer> numbers(String folder) {
    return Stream.of(new File("/proc/self", folder).list()).map(Integer::valueOf).toList();
  }

  /** Whether a thread of this process is alive and does not block the signal. */
  static boolean takesSignal(int thread, int signal) {
    String field = "SigBlk:";
    try {
      return Files.readAllLines(Path.of("/proc/self/task/" + thread + "/status"), ISO_8859_1)
          .stream()
          .filter(line -> line.startsWith(field))
          .map(line -> new BigInteger(line.substring(field.length()).strip(), 16))
          .noneMatch(blocked -> blocked.testBit(signal - 1));
    } catch (IOException endedSince) {
      return false;
    }
  }

  /** What each open descriptor refers to. */
  static Map<Integer, String> descriptors() throws IOException {
    Map<Integer, String> targets = new TreeMap<>();
    for (int fd : numbers("fd")) {
      try {
        targets.put(fd, Files.readSymbolicLink(Path.of("/proc/self/fd/" + fd)).toString());
      } catch (NoSuchFileException closedSince) {
        // The listing's own descriptor is one of these.
      }
    }
    return targets;
  }
}
