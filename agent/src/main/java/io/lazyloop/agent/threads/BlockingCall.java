package io.lazyloop.agent.threads;

import static java.util.Objects.requireNonNull;

import io.lazyloop.agent.jdk.ThreadInternals;
import io.lazyloop.internal.ThreadGroups;
import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;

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
    FutureTask<T> result =
        new FutureTask<>(call) {
          @Override
          protected void done() {
            ThreadInternals.unpark(twin.virtual());
          }
        };
    Thread helper = new BlockingCall(result);
    if (twin.isInterrupted()) {
      helper.interrupt();
    }
    helper.start();
    while (!result.isDone() && !twin.isInterrupted()) {
      twin.parkForIo(0);
    }
    if (twin.setInterruptAside()) {
      try {
        helper.interrupt();
        while (!result.isDone()) {
          twin.parkForIo(0);
          Thread.interrupted(); // A further interrupt would make this spin.
        }
      } finally {
        twin.restoreInterrupt();
      }
    }
    if (result.state() == Future.State.SUCCESS) {
      return result.resultNow();
    }
    // The caller's frames say more than the helper's.
    switch (result.exceptionNow().fillInStackTrace()) {
      case IOException checked -> throw checked;
      case RuntimeException unchecked -> throw unchecked;
      case Error error -> throw error;
      case Throwable other -> throw new IllegalStateException(other);
    }
  }
}
