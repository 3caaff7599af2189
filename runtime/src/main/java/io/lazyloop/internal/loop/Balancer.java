package io.lazyloop.internal.loop;

import static io.lazyloop.internal.policy.Tuning.HAND_OVER_NANOS;
import static io.lazyloop.internal.policy.Tuning.OVERDUE_NANOS;
import static io.lazyloop.internal.policy.Tuning.POLL_GAP_NANOS;
import static io.lazyloop.internal.policy.Tuning.QUANTUM_NANOS;
import static io.lazyloop.internal.policy.Tuning.STEAL_NANOS;
import static io.lazyloop.internal.policy.Tuning.VICTIMS_PER_SEARCH;
import static io.lazyloop.internal.policy.Tuning.WATCH_FACTOR;

import io.lazyloop.internal.jdk.NotInlined;
import io.lazyloop.internal.sync.AtomicBits;
import org.jspecify.annotations.Nullable;

/**
 * When a loop is woken for another's work, and what it then steals. A sleeping loop is woken:
 *
 * <ol>
 *   <li>for a task that comes from outside the loops;
 *   <li>for tasks that are <em>overdue</em>: they have waited, or are behind a slice of a loop
 *       whose slices have lately been slow;
 *   <li>for a thread that a slice hands off, if that slice is expected to go on, or if a chain of
 *       such threads is overdue by the sum of its waits;
 *   <li>as the <em>standby</em>, for such a loop. A loop can neither poll nor measure a wait during
 *       a slice, so the standby does both for it.
 * </ol>
 *
 * <p>Rejected: to wake a loop for every hand-off, or to keep a standby at all times. Either costs
 * more than a light load itself.
 *
 * <p>Each loop has one balancer, whose fields its holder writes. Other loops read three of them,
 * without ordering, and only while this loop is among the watched.
 */
public final class Balancer {
  /** Work of unknown length is watched for two looks, because the first may come too early. */
  private static final int MIN_LOOKS = 2;

  private final Loop own;
  private final Scheduler scheduler;
  private final IdleLoops idle;

  // This loop as a victim. A thief reads the first three, and clears the third.
  private long waitingSinceNanos;
  private long lostNanos;
  private boolean urgent;
  private boolean watched;
  private long wokeThiefNanos;
  private long looksLeft;
  private long lookSpentNanos;

  // The running slice, which its hand-offs cut into stretches.
  private long stretchStartNanos;
  private boolean handedOff;

  // This loop as a thief.
  private boolean standby;
  private boolean wasClaimed;
  private int nextVictim;

  Balancer(Loop own, Scheduler scheduler, long now) {
    this.own = own;
    this.scheduler = scheduler;
    idle = scheduler.idle;
    nextVictim = own.index() + 1;
    wokeThiefNanos = now;
    lookSpentNanos = now;
  }

  /**
   * Rule 1. If no loop sleeps, each submitter keeps to one until that needs help, so that many
   * submitters do not meet in one inbox.
   */
  @NotInlined
  static Loop chooseLoop(Scheduler scheduler, Submitter submitter) {
    int chosen = scheduler.idle.sleepers.claimLowest();
    if (chosen == AtomicBits.NONE) {
      int last = submitter.loop % scheduler.loopCount();
      chosen = scheduler.idle.watched.get(last) ? (last + 1) % scheduler.loopCount() : last;
    }
    submitter.loop = chosen;
    return scheduler.loop(chosen);
  }

  /** Rules 2 and 4, for what waits behind the task that has just been taken. */
  @NotInlined
  void sliceBegins(long now) {
    stretchStartNanos = now;
    resign();
    urgent = looksLeft > MIN_LOOKS && !own.tasks.isEmpty();
    waitingSinceNanos = own.tasks.waitingSinceNanos(now);
    if (looksLeft > 0 && now - lookSpentNanos >= POLL_GAP_NANOS) {
      lookSpentNanos = now;
      looksLeft--;
    }
    // The thief that was last woken is given time to come.
    if (isOverdue(now) && now - wokeThiefNanos > OVERDUE_NANOS) {
      wokeThiefNanos = now;
      wakeThief();
    } else if (looksLeft > 0) {
      callStandby();
    } else if (watched) {
      watched = false;
      idle.watched.clear(own.index());
    }
  }

  /** Rule 3. A burst of quick hand-offs wakes no loop: it is a selector's, which will then wait. */
  void sliceHandsOff(GreenThread waker, long now) {
    boolean slow = looksLeft > MIN_LOOKS || now - own.sliceStartNanos > QUANTUM_NANOS;
    boolean wentOn = (endStretch(now) > HAND_OVER_NANOS || slow) && handedOff;
    handedOff = true;
    if (wentOn || waker.goesOnAfterWaking || lostNanos > OVERDUE_NANOS) {
      sliceGoesOn();
      stretchStartNanos = scheduler.machine.nanoTime(); // Waking a loop must not count.
    }
  }

  void sliceEnded(@Nullable GreenThread thread, long now) {
    long nanos = endStretch(now);
    if (handedOff && thread != null) {
      thread.goesOnAfterWaking = nanos > HAND_OVER_NANOS;
    }
    addLost((handedOff ? nanos : 0) - STEAL_NANOS);
    handedOff = false;
  }

  /** Sums the waits behind hand-offs. Each slice takes off a steal's cost, and a sleep its time. */
  void addLost(long nanos) {
    lostNanos = Math.clamp(lostNanos + nanos, 0, 2 * OVERDUE_NANOS);
  }

  /** Rule 3: the running slice is expected to go on, so what is queued needs another core. */
  void sliceGoesOn() {
    if (own.tasks.isEmpty()) {
      callStandby();
    } else if (!urgent) {
      urgent = true;
      wakeThief();
    }
  }

  /** Rule 4: a slow stretch buys looks in proportion to its length, which this returns. */
  private long endStretch(long now) {
    long nanos = now - stretchStartNanos;
    stretchStartNanos = now;
    if (nanos > POLL_GAP_NANOS) {
      long most = WATCH_FACTOR * WATCH_FACTOR * QUANTUM_NANOS / POLL_GAP_NANOS;
      long bought = MIN_LOOKS + WATCH_FACTOR * (nanos - POLL_GAP_NANOS) / POLL_GAP_NANOS;
      looksLeft = Math.min(looksLeft + bought, most);
    }
    return nanos;
  }

  boolean expectsSlowSlices() {
    return looksLeft > 0;
  }

  private boolean isOverdue(long now) {
    return urgent || now - waitingSinceNanos > OVERDUE_NANOS;
  }

  @NotInlined
  private void wakeThief() {
    looksLeft = Math.max(looksLeft, MIN_LOOKS);
    joinWatched();
    idle.wakeOne();
  }

  /** Holder. Has another loop look after this one, at least until it next begins a slice. */
  @NotInlined
  public void callStandby() {
    joinWatched();
    idle.callStandby();
  }

  private void joinWatched() {
    if (!watched) {
      idle.watched.set(own.index());
      watched = true;
    }
  }

  /** Whether another loop may have something to steal. */
  boolean seesVictim() {
    return idle.anyWatchedIsAwake(own.index());
  }

  /**
   * Returns how many tasks it took. A loop that has run dry takes what is overdue. A busy one helps
   * a loop that is stuck or has twice its work, or no loop would while all are busy.
   */
  int steal(boolean ranDry, long now) {
    int victims = standby || wasClaimed ? scheduler.loopCount() : VICTIMS_PER_SEARCH;
    int first = AtomicBits.NONE;
    for (int left = victims; left > 0; left--) {
      int index = idle.watched.next(nextVictim);
      index = index == AtomicBits.NONE ? idle.watched.next(0) : index;
      if (index == first || index == AtomicBits.NONE) {
        break;
      }
      first = first == AtomicBits.NONE ? index : first;
      nextVictim = index + 1;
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
    long slowNanos = ranDry ? OVERDUE_NANOS : QUANTUM_NANOS;
    boolean stuck = victim.token.runningTicket() != 0 && now - victim.sliceStartNanos > slowNanos;
    if (stuck) {
      victim.pollDuringSlice(now, slowNanos);
    }
    boolean worseOff =
        ranDry ? victim.balancer.isOverdue(now) : victim.tasks.size() >= 2 * own.tasks.size() + 2;
    if (!(stuck || worseOff) || victim.tasks.isEmpty()) {
      return 0;
    }
    int stolen = own.tasks.stealFrom(victim.tasks, ranDry || stuck);
    if (victim.tasks.isEmpty()) {
      victim.balancer.urgent = false;
    } else if (stolen > 0) {
      idle.wakeOne(); // The victim may be in no state to wake the next thief.
    }
    lostNanos = Math.max(lostNanos, victim.balancer.lostNanos);
    if (ranDry && stolen > 1) {
      own.tasks.inheritWait(victim.balancer.waitingSinceNanos);
    }
    return stolen;
  }

  /** Joins the sleepers, and returns how long the sleep may last. */
  @NotInlined
  long beginSleep(long timeoutNanos) {
    idle.sleepers.set(own.index());
    if ((standby || !idle.hasStandby()) && seesVictim()) {
      standby = standby || idle.tryBecomeStandby();
      wasClaimed = false;
    } else {
      resign();
    }
    // Linux's timer slack makes up the other half.
    return standby ? Math.min(timeoutNanos, POLL_GAP_NANOS / 2) : timeoutNanos;
  }

  void endSleep() {
    wasClaimed |= !idle.sleepers.clear(own.index());
  }

  /** This loop is about to run a slice, or to sleep for long, so it can look after no other. */
  private void resign() {
    if (standby || wasClaimed) {
      boolean wasStandby = standby;
      standby = false;
      wasClaimed = false;
      idle.declineStandby(wasStandby, own.index());
    }
  }
}
