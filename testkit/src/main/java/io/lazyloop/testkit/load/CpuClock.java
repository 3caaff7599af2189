package io.lazyloop.testkit.load;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/**
 * CPU time, user and kernel, on Linux and macOS. The JDK's own process clock moves in steps of 10
 * ms.
 */
public final class CpuClock {
  private static final boolean MAC = System.getProperty("os.name").startsWith("Mac");
  private static final int CLOCK_PROCESS_CPUTIME_ID = MAC ? 12 : 2;
  private static final MethodHandle CLOCK_GETTIME =
      Linker.nativeLinker()
          .downcallHandle(
              Linker.nativeLinker().defaultLookup().findOrThrow("clock_gettime"),
              FunctionDescriptor.of(JAVA_INT, JAVA_INT, ADDRESS));

  private CpuClock() {}

  /** All threads of this process, the collector's and the compiler's included. */
  public static long processNanos() {
    return read(CLOCK_PROCESS_CPUTIME_ID);
  }

  /** All threads of another process. macOS has no such clock, so there it is the JDK's figure. */
  public static long processNanos(ProcessHandle process) {
    if (MAC) {
      return process.info().totalCpuDuration().orElseThrow().toNanos();
    }
    // This is the number that clock_getcpuclockid gives on Linux.
    return read((~(int) process.pid() << 3) | CLOCK_PROCESS_CPUTIME_ID);
  }

  private static long read(int clock) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment timespec = arena.allocate(JAVA_LONG, 2);
      if ((int) CLOCK_GETTIME.invokeExact(clock, timespec) == 0) {
        return timespec.getAtIndex(JAVA_LONG, 0) * 1_000_000_000L
            + timespec.getAtIndex(JAVA_LONG, 1);
      }
    } catch (Throwable e) {
      throw new IllegalStateException("cannot call clock_gettime", e);
    }
    throw new IllegalStateException("this system has no CPU clock " + clock);
  }
}
