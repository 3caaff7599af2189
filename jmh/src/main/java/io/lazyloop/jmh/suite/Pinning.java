package io.lazyloop.jmh.suite;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * Keeps servers on the first CPU that this process may use, and the calling thread, with whatever
 * it starts, on the last. One generator thread can saturate one core, and no more.
 */
final class Pinning implements Closeable {
  private final String threadId;
  private final String allowedCpus;
  private final List<String> ends;

  Pinning() throws IOException {
    threadId = Path.of("/proc/thread-self").toRealPath().getFileName().toString();
    allowedCpus =
        Files.readAllLines(Path.of("/proc/thread-self/status")).stream()
            .filter(line -> line.startsWith("Cpus_allowed_list:"))
            .map(line -> line.substring(line.indexOf(':') + 1).strip())
            .findFirst()
            .orElseThrow();
    ends = List.of(allowedCpus.split("[,-]"));
    confineCallerTo(ends.getLast());
  }

  static boolean isPossible() {
    return Launcher.LINUX
        && Launcher.isOnPath("taskset")
        && Runtime.getRuntime().availableProcessors() > 1;
  }

  List<String> onServerCpu(List<String> command) {
    return Stream.concat(Stream.of("taskset", "-c", ends.getFirst()), command.stream()).toList();
  }

  private void confineCallerTo(String cpus) throws IOException {
    Launcher.run("taskset", "-p", "-c", cpus, threadId);
  }

  @Override
  public void close() throws IOException {
    confineCallerTo(allowedCpus);
  }
}
