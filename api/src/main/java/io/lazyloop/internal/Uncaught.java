package io.lazyloop.internal;

/** Where a failure goes that no caller waits for. */
public final class Uncaught {
  private Uncaught() {}

  /** Hands a failure to the handler that would get it if this thread died of it. */
  public static void report(Throwable failure) {
    Thread thread = Thread.currentThread();
    try {
      thread.getUncaughtExceptionHandler().uncaughtException(thread, failure);
    } catch (Throwable ignored) {
      // The JVM, too, ignores what a handler throws.
    }
  }

  /** Runs user code, and reports what it throws. */
  public static void guard(Runnable code) {
    try {
      code.run();
    } catch (Throwable failure) {
      report(failure);
    }
  }
}
