package io.lazyloop.internal.loop;

import static io.lazyloop.internal.policy.Tuning.CROWDED_GAP_NANOS;
import static io.lazyloop.internal.policy.Tuning.OVERDUE_NANOS;
import static io.lazyloop.internal.policy.Tuning.SPIN_NANOS;
import static io.lazyloop.internal.policy.Tuning.STANDBY_SLEEP_NANOS;

import io.lazyloop.internal.jdk.NotInlined;
import io.lazyloop.internal.sync.Parker;

/**
 * How a loop that has run dry waits. It sleeps in its poller, but pauses away from it for pacing,
 * and spins first while other threads keep bringing it work. Only the loop's holder uses it.
 */
@SuppressWarnings("ReferenceEquality")
final class IdleWait {
  private final Loop own;
  private final Scheduler scheduler;
  private final Thief thief;
  private final Parker pause;
  private final Parker spinner;

  /** When the loop last ended a slice, or was called by another thread. */
  private long wantedNanos;

  private boolean spins;
  private boolean paused;

  IdleWait(Loop own, Scheduler scheduler, Thief thief) {
    this.own = own;
    this.scheduler = scheduler;
    this.thief = thief;
    pause = scheduler.machine.newParker();
    spinner = new Spinner(scheduler.machine);
  }

  void sliceEnded(long now) {
    wantedNanos = now;
  }

  /** Whether the last wait was a pause, which leaves the events in the poller. */
  boolean paused() {
    return paused;
  }

  /** Waits until there may be something to do, and returns the time. */
  @NotInlined
  long await(long timeoutNanos, long now) {
    long pauseNanos = own.pacing().takePause(now);
    paused = pauseNanos > 0;
    long spinNanos = spins ? SPIN_NANOS - (now - wantedNanos) : 0;
    Parker parker = pauseNanos > 0 ? pause : spinNanos > 0 ? spinner : own.io();
    long limitNanos = pauseNanos > 0 ? pauseNanos : spinNanos > 0 ? spinNanos : timeoutNanos;
    now = sleep(parker, Math.min(limitNanos, timeoutNanos), now);
    boolean called = thief.wasCalled();
    spins = called && now - wantedNanos < OVERDUE_NANOS;
    wantedNanos = called ? now : wantedNanos;
    if (called && parker != spinner) {
      own.spread.leaveSharedCpu(now);
    }
    return now;
  }

  /** The sleeper's side of the sleep handshake, and then the waker's side of the watchdog's. */
  @NotInlined
  private long sleep(Parker parker, long timeoutNanos, long now) {
    own.load().sleepBegan(now);
    own.sleep.announce(parker);
    try {
      if (thief.beginSleep(parker != spinner, now)) {
        timeoutNanos =
            Math.min(timeoutNanos, own.hasCore() ? STANDBY_SLEEP_NANOS : CROWDED_GAP_NANOS);
      }
      parker.await(own.queue.isEmpty() && !own.timers.hasPosts() ? timeoutNanos : 0);
    } finally {
      thief.endSleep();
      own.sleep.end();
      now = scheduler.machine.nanoTime();
      own.load().sleepEnded(now);
      scheduler.relief.loopWoke();
    }
    return now;
  }
}
