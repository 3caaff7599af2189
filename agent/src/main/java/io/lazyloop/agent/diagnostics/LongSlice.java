package io.lazyloop.agent.diagnostics;

import io.lazyloop.internal.machine.CarrierProbe;
import io.lazyloop.internal.relief.Stall;
import java.lang.ref.WeakReference;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One long slice, as far as the stall reporter has seen it. Only that thread uses it. */
final class LongSlice {
  /** A slice is sampled again when it has become this many times as long. */
  private static final int RESAMPLE_FACTOR = 4;

  /** No wait for a safepoint lasts so long, since the pause itself does not count. */
  private static final long LONGEST_DOUBT_NANOS = 1_000_000_000;

  /** Two looks could be fooled by the end of one pause and the start of the next. */
  private static final int LOOKS_TO_CONFIRM = 3;

  final long startNanos;
  private final CarrierView carrier;

  /** How long it has lasted, without pauses of the whole JVM. */
  private long nanos;

  private @Nullable StallSample sample;
  private StallSites.@Nullable Visit visit;
  private long nanosAtSample;
  private long cpuNanosAtSample;
  private boolean settled;

  /** Made by the first of the looks that found it waiting in the JVM. A collection clears it. */
  private @Nullable WeakReference<Object> collectionCanary;

  private int waitingLooks;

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

  /**
   * Takes the stack. Returns null if the slice has ended, or the next look must decide its kind.
   */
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
    if (stall == Stall.BLOCKED && mayAwaitSafepoint(stack.getFirst())) {
      return null;
    }
    collectionCanary = null;
    boolean first = sample == null;
    sample = new StallSample(stall, thread.getName(), thread.threadId(), stack);
    visit = StallSites.ALL.visit(visit, sample);
    StallSites.ALL.credit(visit, first ? nanos : 0);
    nanosAtSample = nanos;
    cpuNanosAtSample = cpuNanos;
    return sample;
  }

  /**
   * To the kernel, a thread that waits for a safepoint or for the collector is blocked like any
   * other. So a wait in Java code, or in a call of the JVM's, counts only when several looks in a
   * row have seen it with no collection between them. Any other native method runs through
   * safepoints.
   */
  private boolean mayAwaitSafepoint(StackTraceElement top) {
    boolean leftJvm = top.isNativeMethod() && !top.getClassName().startsWith("java.lang.");
    if (collectionCanary == null || collectionCanary.refersTo(null)) {
      collectionCanary = new WeakReference<>(new Object());
      waitingLooks = 0;
    }
    waitingLooks++;
    return !leftJvm && waitingLooks < LOOKS_TO_CONFIRM && nanos < LONGEST_DOUBT_NANOS;
  }

  /** Returns the last sample, if there was one. */
  @Nullable StallSample end() {
    if (visit != null) {
      StallSites.ALL.end(visit);
    }
    return sample;
  }
}
