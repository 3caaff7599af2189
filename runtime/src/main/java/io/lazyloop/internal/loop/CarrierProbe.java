package io.lazyloop.internal.loop;

import io.lazyloop.bridge.Syscalls;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;

/** Tells the watchdog what a carrier is doing, without a lock. */
public abstract class CarrierProbe {
  private CarrierProbe() {}

  /** Asks the Linux kernel, which also tells a blocked thread from one that waits for a CPU. */
  public static CarrierProbe ofLinux() {
    return new Linux();
  }

  /** Asks the JVM, which knows only the CPU time. */
  public static CarrierProbe ofJvm() {
    return ModuleLayer.boot().findModule("java.management").isPresent() ? new Jvm() : new Blind();
  }

  /** The carrier's CPU time, or a negative number if it is not known. */
  abstract long cpuNanos(Carrier carrier);

  /** Whether it wants no CPU, given its CPU time at a look some while ago. */
  abstract boolean isBlocked(Carrier carrier, long earlierCpuNanos);

  boolean needsNativeIds() {
    return false;
  }

  private static final class Linux extends CarrierProbe {
    private final Syscalls syscalls = new Syscalls();

    @Override
    long cpuNanos(Carrier carrier) {
      return carrier.nativeId == 0 ? -1 : syscalls.cpuNanos(carrier.nativeId);
    }

    @Override
    boolean isBlocked(Carrier carrier, long earlierCpuNanos) {
      if (carrier.nativeId == 0) {
        return false;
      }
      int state = syscalls.schedulerState(carrier.nativeId);
      // Without /proc, or without a descriptor to read it, the clock must do.
      return state < 0 ? cpuNanos(carrier) == earlierCpuNanos : state != 'R';
    }

    @Override
    boolean needsNativeIds() {
      return true;
    }
  }

  private static final class Jvm extends CarrierProbe {
    private final ThreadMXBean threads = ManagementFactory.getThreadMXBean();

    @Override
    long cpuNanos(Carrier carrier) {
      return threads.isThreadCpuTimeSupported() ? threads.getThreadCpuTime(carrier.threadId()) : -1;
    }

    @Override
    boolean isBlocked(Carrier carrier, long earlierCpuNanos) {
      return cpuNanos(carrier) == earlierCpuNanos;
    }
  }

  /** For a runtime image without {@code java.management}: every stall counts as blocked. */
  private static final class Blind extends CarrierProbe {
    @Override
    long cpuNanos(Carrier carrier) {
      return -1;
    }

    @Override
    boolean isBlocked(Carrier carrier, long earlierCpuNanos) {
      return true;
    }
  }
}
