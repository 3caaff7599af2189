package io.lazyloop.testkit;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Keeps servers on the first CPU that this process may use, and the calling thread, with whatever
 * it starts, on the last. One generator thread can saturate one core, and no more.
 */
public final class Pinning implements Closeable {
  private final String threadId;
  private final String allowedCpus;
  private final List<String> ends;

  /** Confines the calling thread until this is closed. */
  public Pinning() throws IOException {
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

  public static boolean isPossible() {
    return Machine.LINUX && Machine.CPUS > 1 && Machine.isOnPath("taskset");
  }

  /** Puts a server on the CPU that the caller has left. */
  public ChildProcess.Builder place(ChildProcess.Builder server) {
    return server.under("taskset", "-c", ends.getFirst());
  }

  private void confineCallerTo(String cpus) throws IOException {
    ChildProcess.of("taskset", "-p", "-c", cpus, threadId).run().succeeded();
  }

  @Override
  public void close() throws IOException {
    confineCallerTo(allowedCpus);
  }
}
