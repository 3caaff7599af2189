package io.lazyloop.internal.loop;

import io.lazyloop.internal.jdk.NotInlined;
import io.lazyloop.internal.policy.SliceLength;
import io.lazyloop.internal.policy.ThreadHistory;
import io.lazyloop.internal.policy.Tuning;

/**
 * Notes what the slices of one carrier do, and writes it into their threads' histories. It belongs
 * to that carrier and to the green thread that it has mounted.
 */
final class SliceRecorder {
  private final Carrier carrier;
  private final Machine machine;
  private final long stallNanos;
  private final long longNanos;

  /** A reading of the carrier's CPU clock, which costs a system call and so serves many slices. */
  private long markCpuNanos = -1;

  private long markNanos;

  // The running slice.
  private boolean beganWithEvent;
  private boolean woke;
  private long wokeNanos;
  private int sends;
  private boolean sentMoreThanReply;
  private boolean touchedBatch;

  SliceRecorder(Carrier carrier, Machine machine, long stallNanos) {
    this.carrier = carrier;
    this.machine = machine;
    this.stallNanos = stallNanos;
    longNanos = SliceLength.longNanos(stallNanos);
    markNanos = machine.nanoTime() - stallNanos;
  }

  /** Only a slice that {@code mayBeLong} can be told from one that was preempted. */
  void begin(long now, boolean byEvent, boolean mayBeLong) {
    if (mayBeLong && !isMarked(now)) {
      markCpuNanos = machine.cpuNanos(carrier);
      markNanos = now;
    }
    beganWithEvent = byEvent;
    woke = false;
    sends = 0;
    sentMoreThanReply = false;
    touchedBatch = false;
  }

  private boolean isMarked(long startNanos) {
    return startNanos - markNanos < longNanos / 2;
  }

  /** Whether the slice, which is waking or starting a thread, will probably go on afterwards. */
  boolean goesOnAfterWaking(ThreadHistory waker) {
    return !waker.habits().waitsAfterWaking() || (woke && hasGoneOn(machine.nanoTime()));
  }

  private boolean hasGoneOn(long now) {
    return now - wokeNanos > carrier.loop().demand.handOverNanos();
  }

  /** Comes after the wake-up, whose own cost must not count as going on. */
  void woke() {
    if (!woke) {
      woke = true;
      wokeNanos = machine.nanoTime();
    }
  }

  /** Counts a send, and returns whether it is a reply of a thread that then waits. */
  boolean sends(ThreadHistory sender, boolean socketIsShared) {
    sentMoreThanReply |= ++sends > 1 || !beganWithEvent || socketIsShared;
    return !sentMoreThanReply && sender.waitsAfterSending();
  }

  /** The slice is about to end in a batched send, or has begun as one returned. */
  void touchedBatch() {
    touchedBatch = true;
  }

  /** Ends the slice, which is {@code stalled} if it is known to have computed for long. */
  @NotInlined
  void end(ThreadHistory thread, long startNanos, long now, boolean stalled) {
    long nanos = now - startNanos;
    if (woke) {
      thread.habits().ranOnAfterWaking(hasGoneOn(now));
    }
    // Waking a thread beside a send may mean that it wanted a lock which the sender held.
    boolean didMore = woke || (touchedBatch && nanos > Tuning.WAKE_UP_NANOS);
    if (sends > 0 || (touchedBatch && didMore)) {
      thread.sent(!sentMoreThanReply && !didMore);
    }
    thread.sliceWas(
        stalled ? SliceLength.STALL : lengthOf(startNanos, nanos),
        nanos <= carrier.loop().demand.briefNanos());
  }

  private SliceLength lengthOf(long startNanos, long nanos) {
    if (nanos < longNanos || !isMarked(startNanos)) {
      return SliceLength.SHORT;
    }
    long cpuNanos =
        markCpuNanos < 0
            ? nanos
            : machine.cpuNanos(carrier) - markCpuNanos - (startNanos - markNanos);
    return SliceLength.of(nanos, cpuNanos, stallNanos);
  }
}
