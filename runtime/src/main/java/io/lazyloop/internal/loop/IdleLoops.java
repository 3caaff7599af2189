package io.lazyloop.internal.loop;

import io.lazyloop.internal.jdk.NotInlined;
import io.lazyloop.internal.policy.CoreGauge;
import io.lazyloop.internal.sync.AtomicBits;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Which loops sleep, which ask for help, and the rule for waking one (promise 1). A loop with
 * overdue work wakes a sleeper. A loop that may be slow only needs some loop to be the
 * <em>standby</em>, which sleeps 0.1 ms at a time and looks at every loop that asks.
 *
 * <pre>
 * a loop that runs dry                 a loop that needs help
 * 1. joins the sleepers                1. joins the askers, and leaves the sleepers
 * 2. if a loop that is awake asks,     2. if there is no standby, claims a sleeper
 *    and there is no standby, is it       and wakes it
 * </pre>
 *
 * Each writes before it reads, so at least one sees the other. The standby's state:
 *
 * <pre>
 * from            to       by       when
 * VACANT          CALLED   asker    it is about to wake a sleeper; other askers need not
 * CALLED          VACANT   asker    another has claimed the last sleeper
 * CALLED          VACANT   sleeper  it was woken, but has found work or no asker
 * VACANT, CALLED  FILLED   sleeper  a loop asks, and it has nothing else to do
 * FILLED          VACANT   standby  it has found work, or nobody asks any more
 * </pre>
 */
final class IdleLoops {
  private static final int VACANT = 0;
  private static final int CALLED = 1;
  private static final int FILLED = 2;

  /** Set by a loop as it sleeps; cleared by it, or by whoever wakes it to give it work. */
  final AtomicBits sleepers;

  /** Each bit is written by that loop's holder, which is seldom: a request lasts for a while. */
  final AtomicBits askers;

  private final AtomicInteger standby = new AtomicInteger();
  private final Loop[] loops;
  private final CoreGauge cores;

  IdleLoops(Loop[] loops, CoreGauge cores) {
    this.cores = cores;
    this.loops = loops;
    sleepers = new AtomicBits(loops.length);
    askers = new AtomicBits(loops.length);
  }

  /**
   * Wakes the lowest sleeper, so that the others can go on sleeping.
   *
   * @return its index, or {@link AtomicBits#NONE}
   */
  @NotInlined
  int wakeOne() {
    int index = sleepers.claimLowest();
    if (index != AtomicBits.NONE) {
      loops[index].sleep.wake();
    }
    return index;
  }

  /** Whether the loop that a call would wake has a core. With none asleep, whether most have. */
  boolean nextHasCore() {
    if (cores.hasCoreFor(loops.length - 1)) {
      return true; // This spares each slice a look at words that other loops write.
    }
    int next = sleepers.next(0);
    return cores.hasCoreFor(next == AtomicBits.NONE ? loops.length / 2 : next);
  }

  /** Whether a loop that has a core sleeps, or is the one last called and is still on its way. */
  boolean hasIdleCore(int lastCalled) {
    int next = sleepers.next(0);
    Loop idle = loops[next == AtomicBits.NONE ? lastCalled : next];
    return idle.hasCore() && idle.sleep.isAnnounced();
  }

  boolean canCallStandby() {
    return standby.get() == VACANT && !sleepers.isEmpty();
  }

  void callStandby() {
    // A loop that joins the sleepers after the claim has failed takes the post by itself.
    if (canCallStandby() && standby.compareAndSet(VACANT, CALLED) && wakeOne() == AtomicBits.NONE) {
      standby.compareAndSet(CALLED, VACANT);
    }
  }

  boolean hasStandby() {
    return standby.get() == FILLED;
  }

  boolean tryBecomeStandby() {
    for (int seen; (seen = standby.get()) != FILLED; ) {
      if (standby.compareAndSet(seen, FILLED)) {
        return true;
      }
    }
    return false;
  }

  /** The caller was the standby, or may have been woken to become it. Another takes its place. */
  @NotInlined
  void declineStandby(boolean wasStandby, int caller) {
    int held = wasStandby ? FILLED : CALLED;
    if (standby.get() == held && standby.compareAndSet(held, VACANT) && anyAwakeAsker(caller)) {
      callStandby();
    }
  }

  @NotInlined
  boolean anyAwakeAsker(int except) {
    for (int index = askers.next(0); index != AtomicBits.NONE; index = askers.next(index + 1)) {
      if (index != except && !sleepers.get(index)) {
        return true;
      }
    }
    return false;
  }
}
