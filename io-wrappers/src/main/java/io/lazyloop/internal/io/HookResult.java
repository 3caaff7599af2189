package io.lazyloop.internal.io;

/** Results that a hook and the JDK's code around it agree on. */
public final class HookResult {
  /** Let the JDK's own code run. */
  public static final int PASS = Integer.MIN_VALUE;

  /** The same, from a handler that returns a {@code long}. */
  public static final long PASS_LONG = Long.MIN_VALUE;

  // What the JDK's own reads and writes return at the end of a stream, and when they would block.
  public static final int END_OF_STREAM = -1;
  public static final int UNAVAILABLE = -2;

  private HookResult() {}
}
