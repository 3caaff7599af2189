package io.lazyloop.bridge;

import java.io.FileInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;

/**
 * Whether a seccomp filter confines this process. A filter may kill the process for a call that it
 * does not list, and nothing says which calls those are. So under any filter the calls that are
 * new, or often forbidden, are not even tried.
 */
public final class SeccompFilter {
  /** As it was at start-up. True if the kernel will not say. */
  public static final boolean PRESENT = isPresent();

  private SeccompFilter() {}

  /** It reads a file, because the filter may forbid the system call that asks. */
  static boolean isPresent() {
    try (FileInputStream file = new FileInputStream("/proc/self/status")) {
      String status = new String(file.readAllBytes(), StandardCharsets.ISO_8859_1);
      return status.contains("\nSeccomp:") && !status.contains("\nSeccomp:\t0");
    } catch (IOException unreadable) {
      return true;
    }
  }
}
