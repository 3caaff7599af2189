package io.lazyloop.jmh.suite;

import java.util.Locale;

/** A runtime under comparison, in the order of the report's columns. */
enum Peer {
  PLATFORM,
  STOCK,
  /** Any agent makes the JVM tell JVMTI of each mount. This peer shows what that alone costs. */
  EMPTY_AGENT,
  /** Stock on the JDK that {@code --other-jdk} names. */
  OTHER_JDK,
  /** The same with a poller for each carrier. */
  OTHER_JDK_POLLER3,
  NETTY_EPOLL,
  NETTY_URING,
  GO,
  LAZYLOOP,
  /** The library's server under the agent. */
  LAZYLOOP_SERVER;

  boolean needsAgent() {
    return this == LAZYLOOP || this == LAZYLOOP_SERVER;
  }

  boolean needsOtherJdk() {
    return this == OTHER_JDK || this == OTHER_JDK_POLLER3;
  }

  /** Whether it runs the blocking code on virtual threads, whichever scheduler has them. */
  boolean hasVirtualThreads() {
    return this == STOCK || this == EMPTY_AGENT || needsOtherJdk() || this == LAZYLOOP;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
