package io.lazyloop.frameworks.harness;

import io.lazyloop.testkit.load.CpuClock;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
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

  long cpuNanos() {
    return CpuClock.processNanos(process);
  }

  /** The CPU time of the JIT compilers' live threads, or NaN on a system other than Linux. */
  double compilerNanos() throws IOException {
    File[] threads = new File("/proc/" + process.pid() + "/task").listFiles();
    if (threads == null) {
      return Double.NaN;
    }
    long nanos = 0;
    for (File thread : threads) {
      try {
        // Each JDK has its own way to shorten "C2 CompilerThread0" to the kernel's 15 characters.
        if (Files.readString(thread.toPath().resolve("comm")).startsWith(" Comp", "C2".length())) {
          String times = Files.readString(thread.toPath().resolve("schedstat"));
          nanos += Long.parseLong(times.substring(0, times.indexOf(' ')));
        }
      } catch (IOException failure) {
        if (thread.exists()) {
          throw failure;
        }
      }
    }
    return (double) nanos;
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
