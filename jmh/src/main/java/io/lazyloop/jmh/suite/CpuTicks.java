package io.lazyloop.jmh.suite;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** How Linux has divided a process's CPU time between its own code and the kernel's. */
record CpuTicks(long user, long kernel) {
  // Counted from the field after the command's name, in /proc/PID/stat.
  private static final int USER_FIELD = 11;
  private static final int KERNEL_FIELD = 12;

  /** Empty on other systems. */
  static Optional<CpuTicks> of(long pid) throws IOException {
    Path stat = Path.of("/proc", Long.toString(pid), "stat");
    if (!Files.exists(stat)) {
      return Optional.empty();
    }
    String line = Files.readString(stat);
    String[] fields = line.substring(line.lastIndexOf(')') + 2).split(" ", -1);
    return Optional.of(
        new CpuTicks(Long.parseLong(fields[USER_FIELD]), Long.parseLong(fields[KERNEL_FIELD])));
  }

  double userShareSince(CpuTicks earlier) {
    double own = (double) (user - earlier.user);
    return own / (own + (double) (kernel - earlier.kernel));
  }
}
