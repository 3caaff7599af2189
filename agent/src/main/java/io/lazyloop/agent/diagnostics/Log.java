package io.lazyloop.agent.diagnostics;

import io.lazyloop.agent.jdk.JavaBase;

/** The agent's logger. */
final class Log {
  static final System.Logger LOGGER = JavaBase.lazyLogger("io.lazyloop");

  private Log() {}
}
