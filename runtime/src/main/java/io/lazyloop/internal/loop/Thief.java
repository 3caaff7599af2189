package io.lazyloop.internal.loop;

import static io.lazyloop.internal.policy.Tuning.LOOK_NANOS;
import static io.lazyloop.internal.policy.Tuning.MAX_POLL_GAP_NANOS;
import static io.lazyloop.internal.policy.Tuning.MIN_LOOKS;
import static io.lazyloop.internal.policy.Tuning.OVERDUE_NANOS;
import static io.lazyloop.internal.policy.Tuning.VICTIMS_PER_SEARCH;

import io.lazyloop.internal.jdk.NotInlined;
import io.lazyloop.internal.sync.AtomicBits;

/** How one loop helps those that ask: it steals their tasks, and stands by. For its holder. */
final class Thief {
  private final Loop own;
  private final Scheduler scheduler;
  private final IdleLoops idle;

  /** Whether another thread ended the last sleep, by claiming this loop from the sleepers. */
  private boolean called;

  /** Whether it was called and has not yet either become the standby or passed that on. */
  private boolean owesStandby;

  private boolean standby;
  private long lastSawAskerNanos;

  /** Where the next search begins, so that short searches reach every asker in turn. */
  private int cursor;

  Thief(Loop own, Scheduler scheduler) {
    this.own = own;
    this.scheduler = scheduler;
    idle = scheduler.idle;
    cursor = own.index() + 1;
  }

  boolean wasCalled() {
    return called;
  }

  boolean isStandby() {
    return standby;
  }

  boolean isWanted() {
    return idle.anyAwakeAsker(own.index());
  }

  /**
   * Returns how many tasks it took. A loop that has not run dry must still share the work of one
   * that is worse off.
   */
  int steal(boolean ranDry, long now) {
    int victims = standby || owesStandby ? scheduler.loopCount() : VICTIMS_PER_SEARCH;
    int first = AtomicBits.NONE;
    for (int left = victims; left > 0; left--) {
      int index = idle.askers.next(cursor);
      index = index == AtomicBits.NONE ? idle.askers.next(0) : index;
      if (index == first || index == AtomicBits.NONE) {
        break;
      }
      first = first == AtomicBits.NONE ? index : first;
      cursor = index + 1;
      if (index != own.index() && !idle.sleepers.get(index)) {
        int stolen = stealFrom(scheduler.loop(index), ranDry, now);
        if (stolen > 0) {
          return stolen;
        }
      }
    }
    return 0;
  }

  @NotInlined
  private int stealFrom(Loop victim, boolean ranDry, long now) {
    long slowNanos = ranDry ? OVERDUE_NANOS : MAX_POLL_GAP_NANOS;
    // An urgent task is taken without a look at the token, which the victim is about to write.
    boolean stuck =
        !(ranDry && victim.demand.isUrgent()) && victim.hasBeenInSliceFor(slowNanos, now);
    if (stuck) {
      victim.pollDuringSlice(now, slowNanos);
    }
    boolean worseOff =
        ranDry ? victim.demand.isOverdue(now, own.hasCore()) : stuck || isFarLonger(victim);
    if (!worseOff || victim.queue.isEmpty()) {
      return 0;
    }
    victim.demand.thiefCame();
    int stolen = own.queue.stealFrom(victim.queue, ranDry || stuck);
    if (ranDry && stolen > 1) {
      own.demand.markWaiting(victim.demand.waitingSinceNanos(), own.queue.entered());
      own.demand.watchBriefly();
    }
    if (stolen > 0 && !victim.queue.isEmpty() && victim.demand.isOverdue(now, idle.nextHasCore())) {
      idle.wakeOne(); // The victim may be in no state to call again.
    }
    return stolen;
  }

  private boolean isFarLonger(Loop victim) {
    return victim.queue.size() >= 2 * own.queue.size() + 2;
  }

  /**
   * Joins the sleepers, and returns whether this loop is now the standby. That stays on for a while
   * after the askers have gone to sleep, or each of their requests would have to wake it.
   */
  @NotInlined
  boolean beginSleep(boolean mayLast, long now) {
    idle.sleepers.set(own.index());
    if (!mayLast) {
      return false; // It will look again within the time of a standby's sleep.
    }
    if (standby || !idle.hasStandby()) {
      if (isWanted() || (standby && anyAskerRanSince(now - LOOK_NANOS))) {
        lastSawAskerNanos = now;
        standby = standby || idle.tryBecomeStandby();
      }
    }
    if (!standby || now - lastSawAskerNanos > MIN_LOOKS * LOOK_NANOS || anotherHasCore()) {
      resign();
    }
    owesStandby = false;
    return standby;
  }

  /** A standby without a core looks seldom, so it leaves the post to a sleeper that has one. */
  private boolean anotherHasCore() {
    return !own.hasCore() && idle.nextHasCore();
  }

  private boolean anyAskerRanSince(long nanos) {
    AtomicBits askers = idle.askers;
    for (int index = askers.next(0); index != AtomicBits.NONE; index = askers.next(index + 1)) {
      if (index != own.index() && scheduler.loop(index).sliceStartNanos - nanos > 0) {
        return true;
      }
    }
    return false;
  }

  void endSleep() {
    called = !idle.sleepers.clear(own.index());
    owesStandby |= called;
  }

  /** This loop is about to run a slice, or to sleep for long, so it can look after no other. */
  void resign() {
    called = false;
    if (standby || owesStandby) {
      boolean wasStandby = standby;
      standby = false;
      owesStandby = false;
      idle.declineStandby(wasStandby, own.index());
    }
  }
}
