package io.lazyloop.internal.relief;

import io.lazyloop.internal.loop.Carrier;
import io.lazyloop.internal.loop.Machine;
import org.jspecify.annotations.Nullable;

/** Finds out, over several looks, why one carrier's slice lasts. Only the watchdog uses it. */
final class SliceProbe {
  /** A look that comes late may follow a pause of the whole JVM, so it takes this many of those. */
  private static final int LATE_LOOKS_TO_BLOCK = 3;

  private final Machine machine;
  private final Carrier carrier;
  private final long stallNanos;

  // The slice that it has seen.
  private long sliceStartNanos;
  private long firstCpuNanos;
  private long lastCpuNanos;
  private long lastLookNanos;
  private int blockedLooks;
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
  @Nullable Stall look(long startNanos, long now, boolean late) {
    if (startNanos != sliceStartNanos) {
      sliceStartNanos = startNanos;
      firstCpuNanos = machine.cpuNanos(carrier);
      lastCpuNanos = firstCpuNanos;
      lastLookNanos = now;
      blockedLooks = 0;
      verdict = null;
    } else if (now - lastLookNanos >= (verdict == null ? stallNanos / 4 : 2 * stallNanos)) {
      judge(now, late);
    }
    return verdict;
  }

  private void judge(long now, boolean late) {
    long cpuNanos = machine.cpuNanos(carrier);
    long usedNanos = cpuNanos - lastCpuNanos;
    boolean stillBlocked = verdict == Stall.BLOCKED && usedNanos == 0;
    if (stillBlocked || (usedNanos < (now - lastLookNanos) / 4 && !machine.wantsCpu(carrier))) {
      blockedLooks += late ? 1 : LATE_LOOKS_TO_BLOCK;
      if (blockedLooks >= LATE_LOOKS_TO_BLOCK) {
        verdict = Stall.BLOCKED;
        blockedLooks = LATE_LOOKS_TO_BLOCK;
        firstCpuNanos = cpuNanos;
      }
    } else {
      blockedLooks = 0;
      if (cpuNanos - firstCpuNanos >= stallNanos / 3) {
        verdict = Stall.COMPUTING;
      }
    }
    lastCpuNanos = cpuNanos;
    lastLookNanos = now;
  }
}
