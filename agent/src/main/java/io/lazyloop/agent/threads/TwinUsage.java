package io.lazyloop.agent.threads;

import io.lazyloop.agent.jdk.ThreadFields;
import io.lazyloop.internal.loop.GreenThread;
import java.lang.management.ThreadMXBean;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/** A converted thread's CPU time and allocation, or -1 where the bean has that switched off. */
final class TwinUsage {
  private TwinUsage() {}

  static long cpuTime(Twin twin, Object bean) {
    ThreadMXBean threads = (ThreadMXBean) bean;
    if (!threads.isThreadCpuTimeSupported() || !threads.isThreadCpuTimeEnabled()) {
      return -1;
    }
    synchronized (twin) {
      twin.cpuTime = twin.cpuTime != null ? twin.cpuTime : start(twin, threads::getThreadCpuTime);
      return read(twin, twin.cpuTime);
    }
  }

  static long allocation(Twin twin, Object bean) {
    var threads = (com.sun.management.ThreadMXBean) bean;
    if (!threads.isThreadAllocatedMemoryEnabled()) {
      return -1;
    }
    synchronized (twin) {
      twin.allocation =
          twin.allocation != null ? twin.allocation : start(twin, threads::getThreadAllocatedBytes);
      return read(twin, twin.allocation);
    }
  }

  /** Returns null for a thread that has not run yet. */
  @SuppressWarnings({"ThreadPriorityCheck", "ReferenceEquality"})
  private static @Nullable UsageMeter start(Twin twin, LongUnaryOperator gauge) {
    UsageMeter meter = new UsageMeter(gauge);
    if (!((GreenThread) ThreadFields.scheduler(twin.virtual())).observeSlices(meter)) {
      return null;
    }
    if (twin == Twin.current()) {
      Thread.yield(); // The meter would miss the end of this slice, and the work that is timed.
    }
    return meter;
  }

  private static long read(Twin twin, @Nullable UsageMeter meter) {
    return meter == null ? 0 : meter.read(() -> ThreadFields.carrier(twin.virtual()));
  }
}
