package io.lazyloop.testkit;

import java.io.IOException;
import org.opentest4j.TestAbortedException;

/** What a test needs from the machine. A developer's machine may lack it, but CI's must not. */
public final class Prerequisites {
  private Prerequisites() {}

  /** Skips the calling test unless the condition holds, or fails it where {@code CI=true}. */
  public static void require(boolean condition, String whatIsMissing) {
    if (condition) {
      return;
    } else if (Boolean.parseBoolean(System.getenv("CI"))) {
      throw new AssertionError("with CI=true this test may not be skipped: " + whatIsMissing);
    }
    throw new TestAbortedException(whatIsMissing);
  }

  /** Requires {@code strace}, and the right to use it. */
  public static void requireStrace() {
    boolean traces;
    try {
      traces = ChildProcess.of("strace", "-o", "/dev/null", "true").run().status() == 0;
    } catch (IOException notInstalled) {
      traces = false;
    }
    require(traces, "strace is not installed, or may not trace");
  }
}
