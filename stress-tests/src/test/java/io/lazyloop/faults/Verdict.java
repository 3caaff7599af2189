package io.lazyloop.faults;

import java.util.Collection;
import java.util.stream.Stream;

/** Ends a child JVM at its first failure, from whichever thread saw it. */
final class Verdict {
  private Verdict() {}

  /** Makes any uncaught exception a failure. */
  static void failOnUncaught() {
    Thread.setDefaultUncaughtExceptionHandler((thread, thrown) -> fail("in " + thread, thrown));
  }

  /** Never returns. */
  static synchronized void fail(String what, Throwable cause) {
    try {
      System.out.println("FAILED " + what);
      cause.printStackTrace(System.out);
    } finally {
      Runtime.getRuntime().halt(1);
    }
  }

  /** Fails with the stacks of the threads that should have ended, and of all platform threads. */
  static void hung(String what, Collection<Thread> stuck) {
    for (Thread thread :
        Stream.concat(stuck.stream().limit(20), Thread.getAllStackTraces().keySet().stream())
            .toList()) {
      System.out.println(thread + " " + thread.getState());
      Stream.of(thread.getStackTrace())
          .limit(16)
          .forEach(frame -> System.out.println("    " + frame));
    }
    fail("with a hang", new AssertionError(what));
  }
}
