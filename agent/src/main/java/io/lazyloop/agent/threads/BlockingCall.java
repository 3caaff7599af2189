package io.lazyloop.agent.threads;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/**
 * A platform thread that makes one call for a converted thread, and is interrupted in its place.
 * The call may wait for another such call, so no bounded pool will do. It costs what the converted
 * thread would have cost on the platform.
 */
final class BlockingCall extends Thread {
  private BlockingCall(Runnable call) {
    super(Creators.rootGroup(), call, "lazyloop-blocking-call", 0, false);
    setDaemon(true);
  }

  static <T> T onPlatformThread(Callable<T> call) throws IOException {
    FutureTask<T> result = new FutureTask<>(call);
    Thread helper = new BlockingCall(result);
    boolean interrupted = Thread.currentThread().isInterrupted();
    if (interrupted) {
      helper.interrupt();
    }
    helper.start();
    try {
      while (true) {
        try {
          return result.get();
        } catch (InterruptedException passedOn) {
          interrupted = true;
          helper.interrupt();
        }
      }
    } catch (ExecutionException failed) {
      // The caller's frames say more than the helper's.
      switch (requireNonNull(failed.getCause()).fillInStackTrace()) {
        case IOException checked -> throw checked;
        case RuntimeException unchecked -> throw unchecked;
        case Error error -> throw error;
        default -> throw new IllegalStateException(failed);
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
