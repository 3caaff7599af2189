package io.lazyloop.internal.loop;

import static io.lazyloop.internal.policy.Tuning.LOOK_NANOS;
import static io.lazyloop.internal.policy.Tuning.MAX_MOVE_GAP_NANOS;
import static io.lazyloop.internal.policy.Tuning.MAX_POLL_GAP_NANOS;

import io.lazyloop.internal.jdk.NotInlined;

/**
 * Keeps a loop that comes to help off the CPU of the loop that it helps (promise 1). Linux often
 * wakes a thread on its waker's CPU while another idles. Two carriers that wake each other there
 * take turns so briefly that the kernel never parts them. Only the loop's holder uses it.
 */
final class CpuSpread {
  /** A power of two. CPUs that share an entry only hide each other. */
  static final int TABLE_SIZE = 1024;

  private final Loop own;
  private final Scheduler scheduler;

  /** Where this loop was last seen, or -1. Other loops read it without ordering. */
  private int cpu = -1;

  private long publishedNanos;
  private long movedNanos;
  private long gapNanos = MAX_POLL_GAP_NANOS;

  CpuSpread(Loop own, Scheduler scheduler, long now) {
    this.own = own;
    this.scheduler = scheduler;
    movedNanos = now - MAX_MOVE_GAP_NANOS;
    publishedNanos = movedNanos;
  }

  /** This loop is about to call another, which must know where not to stay. */
  void publish(long now) {
    if (now - publishedNanos > LOOK_NANOS) {
      record(scheduler.machine.currentCpu(), now);
    }
  }

  private void record(int here, long now) {
    if (here < 0) {
      return; // The caller is the watchdog, or carriers are never moved here.
    }
    publishedNanos = now;
    cpu = here;
    if (scheduler.loopOnCpu[here % TABLE_SIZE] != own) {
      scheduler.loopOnCpu[here % TABLE_SIZE] = own;
    }
  }

  /** This loop was woken to work beside others. */
  @NotInlined
  void leaveSharedCpu(long now) {
    int here = scheduler.machine.currentCpu();
    Loop other = here < 0 ? null : scheduler.loopOnCpu[here % TABLE_SIZE];
    if (other == null || other == own || other.spread.cpu != here || other.sleep.isAnnounced()) {
      record(here, now);
    } else if (now - movedNanos > gapNanos) {
      // Where other processes keep every CPU busy, the kernel soon undoes the move.
      boolean undone = now - movedNanos < 2 * gapNanos;
      gapNanos = undone ? Math.min(2 * gapNanos, MAX_MOVE_GAP_NANOS) : MAX_POLL_GAP_NANOS;
      movedNanos = now;
      scheduler.machine.leaveCpu(here);
      record(scheduler.machine.currentCpu(), now);
    }
  }
}
