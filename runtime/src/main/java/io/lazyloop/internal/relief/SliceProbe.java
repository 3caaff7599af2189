package io.lazyloop.internal.relief;

import static io.lazyloop.internal.policy.Tuning.PATIENCE_NANOS;
import static io.lazyloop.internal.policy.Tuning.STALLS_PER_LOOK;
import static io.lazyloop.internal.policy.Tuning.STUCK_NANOS;

import io.lazyloop.internal.loop.Carrier;
import io.lazyloop.internal.loop.Machine;
import io.lazyloop.internal.loop.Machine.Activity;
import org.jspecify.annotations.Nullable;

/**
 * Finds out, over several looks, why one carrier's slice lasts. Only the watchdog uses it.
 *
 * <p>A wait inside the JVM counts as computing. It may be for the collector, and each thread that
 * was let in meanwhile would need memory too. One sighting proves nothing, as the whole JVM may
 * have been paused.
 */
final class SliceProbe {
  private final Machine machine;
  private final Carrier carrier;
  private final long stallNanos;

  // The slice that it has seen.
  private long sliceStartNanos;
  private long firstCpuNanos;
  private long lastCpuNanos;
  private long lastLookNanos;
  private long waitedNanos;
  private Activity lastActivity = Activity.RUNNING;
  private @Nullable Stall verdict;

  SliceProbe(Machine machine, Carrier carrier, long stallNanos) {
    this.machine = machine;
    this.carrier = carrier;
    this.stallNanos = stallNanos;
  }

  /**
   * Looks at the slice that began then.
   *
   * @return null while it is not known; a slice that only waits for a CPU is never known
   */
  @Nullable Stall look(long startNanos, long now) {
    if (startNanos != sliceStartNanos) {
      sliceStartNanos = startNanos;
      firstCpuNanos = machine.cpuNanos(carrier);
      lastCpuNanos = firstCpuNanos;
      lastLookNanos = now;
      waitedNanos = 0;
      lastActivity = Activity.RUNNING;
      verdict = null;
    } else if (now - lastLookNanos >= stallNanos / 8) {
      judge(now - lastLookNanos);
      lastLookNanos = now;
    }
    return verdict;
  }

  private void judge(long elapsedNanos) {
    long cpuNanos = machine.cpuNanos(carrier);
    Activity activity = activity(cpuNanos - lastCpuNanos, elapsedNanos);
    if (activity == Activity.RUNNING) {
      // A wait that only wakes now and then, as one for a monitor does, goes on counting.
      if (cpuNanos - firstCpuNanos >= stallNanos / 4) {
        verdict = Stall.COMPUTING;
        waitedNanos = 0;
      }
    } else if (activity == lastActivity) {
      // The watchdog's own pauses do not count.
      waitedNanos += Math.min(elapsedNanos, 2 * STALLS_PER_LOOK * stallNanos);
      boolean blocked =
          activity == Activity.BLOCKED
              || carrier.saysItBlocks()
              || waitedNanos > (activity == Activity.WAITING ? STUCK_NANOS : PATIENCE_NANOS);
      verdict = blocked ? Stall.BLOCKED : Stall.COMPUTING;
      firstCpuNanos = cpuNanos;
    }
    lastCpuNanos = cpuNanos;
    lastActivity = activity;
  }

  /** The kernel is asked only if the CPU clock leaves a doubt, because that costs far more. */
  private Activity activity(long usedNanos, long elapsedNanos) {
    if (usedNanos >= elapsedNanos / 4) {
      return Activity.RUNNING;
    }
    boolean stillWaits = usedNanos == 0 && verdict != null && lastActivity != Activity.RUNNING;
    return stillWaits ? lastActivity : machine.activity(carrier);
  }
}
