package io.lazyloop.agent.diagnostics;

import io.lazyloop.internal.jdk.Jdk;
import io.lazyloop.internal.loop.Carrier;
import io.lazyloop.internal.loop.GreenThread;
import io.lazyloop.internal.loop.Machine.Activity;
import io.lazyloop.internal.machine.CarrierProbe;
import io.lazyloop.internal.machine.ProbedThread;
import io.lazyloop.internal.relief.PooledCarrier;
import io.lazyloop.internal.relief.ReliefService;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A carrier as other threads see it, without disturbing it. Every answer may be a moment old. */
record CarrierView(ProbedThread thread, boolean isOffLoop) {
  private static final long BLOCKED_PROBE_NANOS = 200_000;

  /** The carriers that are alive. */
  static List<CarrierView> all(ReliefService service) {
    List<CarrierView> carriers = new ArrayList<>();
    for (PooledCarrier pooled : service.carriers()) {
      if (!pooled.hasRetired() && pooled.carrier.thread instanceof ProbedThread thread) {
        carriers.add(new CarrierView(thread, pooled.isOffLoop()));
      }
    }
    return carriers;
  }

  Carrier carrier() {
    return thread.carrier;
  }

  /** Whether its slice is known or expected to be long, on a loop or off it. */
  boolean isInLongSlice() {
    return carrier().seat.isInUse() && carrier().isInSlice();
  }

  /** The virtual thread that is mounted on it. */
  @Nullable Thread mounted() {
    GreenThread green = carrier().mounted();
    Runnable task = green == null ? null : green.continuation();
    return task == null ? null : Jdk.mountedThread(task, thread);
  }

  /** Whether it wants no CPU just now. Takes a fraction of a millisecond. */
  boolean isBlocked(CarrierProbe probe) {
    long before = probe.cpuNanos(thread);
    Jdk.pausePlatformThread(BLOCKED_PROBE_NANOS);
    return probe.activity(thread) != Activity.RUNNING && probe.cpuNanos(thread) == before;
  }
}
