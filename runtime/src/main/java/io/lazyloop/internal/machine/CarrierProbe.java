package io.lazyloop.internal.machine;

import io.lazyloop.bridge.Syscalls;
import io.lazyloop.internal.jdk.Jdk;
import io.lazyloop.internal.loop.Machine.Activity;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;

/**
 * Tells what a carrier is doing, without a lock. Each thread that asks needs its own. This base
 * class knows nothing, and serves a runtime image without {@code java.management}.
 */
public class CarrierProbe {
  private CarrierProbe() {}

  static CarrierProbe create(boolean linux) {
    if (linux) {
      return new Linux();
    }
    return ModuleLayer.boot().findModule("java.management").isPresent()
        ? new Jvm()
        : new CarrierProbe();
  }

  /** The carrier's CPU time, or a negative number if it is not known. */
  public long cpuNanos(ProbedThread thread) {
    return -1;
  }

  /** What a carrier does whose CPU clock stands still. */
  public Activity activity(ProbedThread thread) {
    return Activity.UNKNOWN;
  }

  void close() {}

  /** Asks the Linux kernel. Every wait inside the JVM is on a futex. */
  private static final class Linux extends CarrierProbe {
    private final Syscalls syscalls = new Syscalls();

    @Override
    public long cpuNanos(ProbedThread thread) {
      return thread.nativeId == 0 ? -1 : syscalls.cpuNanos(thread.nativeId);
    }

    @Override
    public Activity activity(ProbedThread thread) {
      if (thread.nativeId != 0 && syscalls.schedulerState(thread.nativeId) == 'R') {
        return Activity.RUNNING;
      }
      return syscalls.waitsOutsideProcess(thread.nativeId) ? Activity.BLOCKED : Activity.WAITING;
    }

    @Override
    void close() {
      syscalls.close();
    }
  }

  /** Asks the JVM, which knows only the CPU time. */
  private static final class Jvm extends CarrierProbe {
    private final ThreadMXBean threads = ManagementFactory.getThreadMXBean();

    @Override
    public long cpuNanos(ProbedThread thread) {
      return threads.isThreadCpuTimeSupported() ? threads.getThreadCpuTime(Jdk.idOf(thread)) : -1;
    }
  }
}
