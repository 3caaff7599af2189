package io.lazyloop.internal.io;

/** Results that a hook and the JDK's code around it agree on. */
public final class Hooked {
  /** Let the JDK's own code run. */
  public static final int PASS = Integer.MIN_VALUE;

  // sun.nio.ch.IOStatus
  static final int END_OF_STREAM = -1;
  static final int UNAVAILABLE = -2;

  private Hooked() {}
}
