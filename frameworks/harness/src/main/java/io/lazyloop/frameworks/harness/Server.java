package io.lazyloop.frameworks.harness;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** A process that listens on loopback, and the file that has its output. */
record Server(ProcessHandle process, int port, Path log) {
  private static final int GRACE_SECONDS = 20;

  URI uri(String path) {
    return URI.create("http://127.0.0.1:" + port + path);
  }

  String output() throws IOException {
    return Files.readString(log);
  }

  Duration cpuTime() {
    return process.info().totalCpuDuration().orElseThrow();
  }

  /** Asks the process to end, and kills it if it will not. Returns whether asking was enough. */
  boolean stop() {
    List<ProcessHandle> children = process.descendants().toList();
    process.destroy();
    process.onExit().completeOnTimeout(process, GRACE_SECONDS, TimeUnit.SECONDS).join();
    if (!process.isAlive()) {
      return true;
    }
    process.destroyForcibly();
    children.forEach(ProcessHandle::destroyForcibly);
    return false;
  }
}
