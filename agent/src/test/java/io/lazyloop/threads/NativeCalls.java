package io.lazyloop.threads;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandle;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** Threads that wait in one native call after another, until half of them do so at once. */
final class NativeCalls {
  private static final int THREADS = 16;
  private static final int CALL_MICROS = 40_000;

  @SuppressWarnings("restricted")
  private static final MethodHandle SLEEP =
      Linker.nativeLinker()
          .downcallHandle(
              Linker.nativeLinker().defaultLookup().findOrThrow("usleep"),
              FunctionDescriptor.of(JAVA_INT, JAVA_INT));

  private static final AtomicInteger INSIDE = new AtomicInteger();
  private static volatile boolean overlapped;

  private NativeCalls() {}

  public static void main(String[] arguments) {
    try (var pool = Executors.newFixedThreadPool(THREADS)) {
      for (int thread = 0; thread < THREADS; thread++) {
        pool.execute(NativeCalls::callUntilOverlap);
      }
    }
    System.out.println("overlapped: " + overlapped);
  }

  private static void callUntilOverlap() {
    while (!overlapped) {
      if (INSIDE.incrementAndGet() >= THREADS / 2) {
        overlapped = true;
      }
      try {
        var _ = (int) SLEEP.invokeExact(CALL_MICROS);
      } catch (Throwable failed) {
        throw new AssertionError(failed);
      }
      INSIDE.decrementAndGet();
      LockSupport.parkNanos(100_000);
    }
  }
}
