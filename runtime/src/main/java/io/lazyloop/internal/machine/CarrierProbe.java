package io.lazyloop.internal.machine;

import io.lazyloop.bridge.CurrentCpu;
import io.lazyloop.bridge.Syscalls;
import io.lazyloop.bridge.TimeSlices;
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

  /** Whether the carrier is known to be running, or waiting for a CPU. */
  public boolean wantsCpu(ProbedThread thread) {
    return false;
  }

  int currentNativeId() {
    return 0;
  }

  int currentCpu() {
    return -1;
  }

  void leaveCpu(int cpu) {}

  void setTimeSlice(int nativeId, long nanos) {}

  void close() {}

  /** Asks the Linux kernel, which also tells a blocked thread from one that waits for a CPU. */
  private static final class Linux extends CarrierProbe {
    private final Syscalls syscalls = new Syscalls();
    private final CurrentCpu current = new CurrentCpu(syscalls);
    private final TimeSlices timeSlices = new TimeSlices(syscalls);

    @Override
    public long cpuNanos(ProbedThread thread) {
      return thread.nativeId == 0 ? -1 : syscalls.cpuNanos(thread.nativeId);
    }

    @Override
    public boolean wantsCpu(ProbedThread thread) {
      return thread.nativeId != 0 && syscalls.schedulerState(thread.nativeId) == 'R';
    }

    @Override
    int currentNativeId() {
      return Syscalls.threadId();
    }

    @Override
    int currentCpu() {
      return current.get();
    }

    @Override
    void leaveCpu(int cpu) {
      current.leave(cpu);
    }

    @Override
    void setTimeSlice(int nativeId, long nanos) {
      if (nativeId != 0) {
        timeSlices.set(nativeId, nanos);
      }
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
      return threads.isThreadCpuTimeSupported() ? threads.getThreadCpuTime(thread.threadId()) : -1;
    }
  }
}
