package io.lazyloop.agent.diagnostics;

import io.lazyloop.internal.machine.CarrierProbe;
import io.lazyloop.internal.relief.CarrierView;
import io.lazyloop.internal.relief.Stall;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One long slice, as far as the stall reporter has seen it. Only that thread uses it. */
final class LongSlice {
  /** A slice is sampled again when it has become this many times as long. */
  private static final int RESAMPLE_FACTOR = 4;

  final long startNanos;
  private final CarrierView carrier;

  /** How long it has lasted, without pauses of the whole JVM. */
  private long nanos;

  private @Nullable StallSample sample;
  private StallSites.@Nullable Visit visit;
  private long nanosAtSample;
  private long cpuNanosAtSample;
  private boolean settled;

  LongSlice(CarrierView carrier, long startNanos, long ageNanos) {
    this.carrier = carrier;
    this.startNanos = startNanos;
    nanos = ageNanos;
  }

  long nanos() {
    return nanos;
  }

  boolean isRunning() {
    return carrier.isInLongSlice() && carrier.carrier().sliceStartNanos() == startNanos;
  }

  /** Whether it has had its last sample, and needs no look until it ends. */
  boolean isSettled() {
    return settled;
  }

  void settle() {
    settled = true;
    if (visit != null) {
      StallSites.ALL.leaveUnattended(visit);
    }
  }

  /** The length at which its next sample is due. */
  long nextSampleNanos() {
    return nanosAtSample * RESAMPLE_FACTOR;
  }

  void lasted(long moreNanos) {
    nanos += moreNanos;
    if (visit != null && !settled) {
      StallSites.ALL.credit(visit, moreNanos);
    }
  }

  /** Takes the stack. Returns null if the slice has ended meanwhile. */
  @Nullable StallSample sample(CarrierProbe probe) {
    long cpuNanos = probe.cpuNanos(carrier.thread());
    // A thread that computes also stands still now and then, for the collector.
    boolean wasBusy = sample != null && cpuNanos - cpuNanosAtSample > (nanos - nanosAtSample) / 2;
    boolean blocked = !wasBusy && carrier.isBlocked(probe);
    Thread green = carrier.mounted();
    Thread thread = green != null ? green : carrier.thread();
    // A mounted thread that waits in Java's sense would have unmounted if it could.
    boolean pinned = green != null && green.getState() != Thread.State.RUNNABLE;
    List<StackTraceElement> stack = List.of(thread.getStackTrace());
    if (stack.isEmpty() || !isRunning()) {
      return null;
    }
    Stall stall = !blocked ? Stall.COMPUTING : pinned ? Stall.PINNED : Stall.BLOCKED;
    boolean first = sample == null;
    sample = new StallSample(stall, thread.getName(), thread.threadId(), stack);
    visit = StallSites.ALL.visit(visit, sample);
    StallSites.ALL.credit(visit, first ? nanos : 0);
    nanosAtSample = nanos;
    cpuNanosAtSample = cpuNanos;
    return sample;
  }

  /** Returns the last sample, if there was one. */
  @Nullable StallSample end() {
    if (visit != null) {
      StallSites.ALL.end(visit);
    }
    return sample;
  }
}
