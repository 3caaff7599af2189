package io.lazyloop.jmh.suite;

import java.util.Locale;

/** A runtime under comparison, in the order of the report's columns. */
enum Peer {
  PLATFORM,
  STOCK,
  /** Any agent makes the JVM tell JVMTI of each mount. This peer shows what that alone costs. */
  EMPTY_AGENT,
  NETTY_EPOLL,
  NETTY_URING,
  GO,
  LAZYLOOP,
  /** The library's server under the agent. */
  LAZYLOOP_SERVER;

  boolean needsAgent() {
    return this == LAZYLOOP || this == LAZYLOOP_SERVER;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
