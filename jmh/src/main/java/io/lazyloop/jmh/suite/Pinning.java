package io.lazyloop.jmh.suite;

import io.lazyloop.testkit.ChildProcess;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * Keeps servers on the first CPU that this process may use, and the calling thread, with whatever
 * it starts, on the last. One generator thread can saturate one core, and no more.
 */
final class Pinning implements Closeable {
  private final String threadId;
  private final String allowedCpus;
  private final List<String> ends;

  private Pinning() throws IOException {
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

  /** Returns what places a server: on its own CPU if that is wanted and possible, or anywhere. */
  static UnaryOperator<ChildProcess.Builder> placement(boolean wanted, Fleet fleet)
      throws IOException {
    if (!wanted || !isPossible()) {
      return UnaryOperator.identity();
    }
    String cpu = fleet.add(new Pinning()).ends.getFirst();
    return server -> server.under("taskset", "-c", cpu);
  }

  private void confineCallerTo(String cpus) throws IOException {
    ChildProcess.of("taskset", "-p", "-c", cpus, threadId).run().succeeded();
  }

  @Override
  public void close() throws IOException {
    confineCallerTo(allowedCpus);
  }
}
