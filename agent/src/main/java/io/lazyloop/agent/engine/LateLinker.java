package io.lazyloop.agent.engine;

import io.lazyloop.bridge.Syscalls;

/**
 * A thread that finishes linking the native calls while the application starts. Left to their first
 * use, the work would fall on some green thread's stack, which may be nearly full, or on a loop.
 */
final class LateLinker extends Thread {
  /** The JDK rebuilds a method handle at its 128th call. */
  private static final int CALLS = 130;

  LateLinker(ThreadGroup group) {
    super(group, "lazyloop-linker");
    setDaemon(true);
  }

  @Override
  public void run() {
    try (Syscalls syscalls = new Syscalls()) {
      for (int call = 0; call < CALLS; call++) {
        syscalls.position(-1);
        Syscalls.threadId();
      }
    }
  }
}
