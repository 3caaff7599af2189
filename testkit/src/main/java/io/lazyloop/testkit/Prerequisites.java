package io.lazyloop.testkit;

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
}
