package io.lazyloop.agent.threads;

import io.lazyloop.agent.jdk.ThreadInternals;
import io.lazyloop.agent.jdk.hooks.ThreadStub;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;

/** A call that a platform thread makes for a converted thread, which waits as it does for I/O. */
final class HandedCall<T> extends FutureTask<T> {
  private final Twin caller;

  HandedCall(Twin caller, Callable<T> call) {
    super(call);
    this.caller = caller;
  }

  @Override
  protected void done() {
    ThreadInternals.unpark(caller.virtual());
  }

  /** The caller waits for the call's end. An interrupt stays set, and goes to the helper too. */
  void await(@Nullable Thread helper) {
    while (!isDone() && !caller.isInterrupted()) {
      caller.parkForIo(0);
    }
    if (caller.setInterruptAside()) {
      try {
        if (helper != null) {
          helper.interrupt();
        }
        while (!isDone()) {
          caller.parkForIo(0);
          ThreadStub.takeOwnInterrupt(); // A further interrupt would make this spin.
        }
      } finally {
        caller.restoreInterrupt();
      }
    }
  }

  <E extends Exception> T resultOrThrow(Class<E> declared) throws E {
    if (state() == State.SUCCESS) {
      return resultNow();
    }
    // The caller's frames say more than the helper's.
    switch (exceptionNow().fillInStackTrace()) {
      case RuntimeException unchecked -> throw unchecked;
      case Error error -> throw error;
      case Throwable checked -> throw declared.cast(checked);
    }
  }
}
