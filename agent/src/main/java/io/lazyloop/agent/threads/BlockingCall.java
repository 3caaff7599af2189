package io.lazyloop.agent.threads;

import static java.util.Objects.requireNonNull;

import io.lazyloop.internal.ThreadGroups;
import java.io.IOException;
import java.util.concurrent.Callable;

/**
 * A platform thread that makes one call for a converted thread, and is interrupted in its place.
 * The call may wait for another such call, so no bounded pool will do. It costs what the converted
 * thread would have cost on the platform.
 */
final class BlockingCall extends Thread {
  private BlockingCall(Runnable call) {
    super(ThreadGroups.root(), call, "lazyloop-blocking-call", 0, false);
    setDaemon(true);
  }

  /** The caller must be a converted thread. It waits as it does for I/O. */
  static <T> T onPlatformThread(Callable<T> call) throws IOException {
    Twin twin = requireNonNull(Twin.current());
    HandedCall<T> handed = new HandedCall<>(twin, call);
    Thread helper = new BlockingCall(handed);
    if (twin.isInterrupted()) {
      helper.interrupt();
    }
    helper.start();
    handed.await(helper);
    return handed.resultOrThrow(IOException.class);
  }
}
