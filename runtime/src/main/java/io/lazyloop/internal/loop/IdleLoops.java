package io.lazyloop.internal.loop;

import io.lazyloop.internal.jdk.NotInlined;
import io.lazyloop.internal.sync.AtomicBits;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Which loops sleep, which are <em>watched</em> because they may need help, and which is the
 * standby. {@link Balancer} has the rules; this is their handshake.
 *
 * <pre>
 * a loop that runs dry                 a loop that needs help
 * 1. joins the sleepers                1. joins the watched, and leaves the sleepers
 * 2. if a watched loop is awake, and   2. if there is no standby, claims a sleeper
 *    there is no standby, becomes it      and wakes it
 * </pre>
 *
 * Each writes before it reads, so at least one sees the other. The standby's state:
 *
 * <pre>
 * from            to       by       when
 * VACANT          CALLED   watched  it is about to wake a sleeper; the others need not
 * CALLED          VACANT   watched  another has claimed the last sleeper
 * CALLED          VACANT   sleeper  it was woken, but has found work or nothing to watch
 * VACANT, CALLED  FILLED   sleeper  a watched loop is awake, and it has nothing else to do
 * FILLED          VACANT   standby  it has found work, or nothing is left to watch
 * </pre>
 */
final class IdleLoops {
  private static final int VACANT = 0;
  private static final int CALLED = 1;
  private static final int FILLED = 2;

  /** Set by a loop as it sleeps; cleared by it, or by whoever wakes it to give it work. */
  final AtomicBits sleepers;

  /** Each bit is written by that loop's holder, which is seldom: a request lasts for a while. */
  final AtomicBits watched;

  private final AtomicInteger standby = new AtomicInteger();
  private final Loop[] loops;

  IdleLoops(Loop[] loops) {
    this.loops = loops;
    sleepers = new AtomicBits(loops.length);
    watched = new AtomicBits(loops.length);
  }

  /** Wakes the lowest sleeper, so that the others can go on sleeping. */
  @NotInlined
  boolean wakeOne() {
    int index = sleepers.claimLowest();
    if (index != AtomicBits.NONE) {
      loops[index].sleep.wake();
    }
    return index != AtomicBits.NONE;
  }

  void callStandby() {
    // A loop that joins the sleepers after the claim has failed takes the post by itself.
    if (standby.get() == VACANT
        && !sleepers.isEmpty()
        && standby.compareAndSet(VACANT, CALLED)
        && !wakeOne()) {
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
    if (standby.get() == held && standby.compareAndSet(held, VACANT) && anyWatchedIsAwake(caller)) {
      callStandby();
    }
  }

  @NotInlined
  boolean anyWatchedIsAwake(int except) {
    for (int index = watched.next(0); index != AtomicBits.NONE; index = watched.next(index + 1)) {
      if (index != except && !sleepers.get(index)) {
        return true;
      }
    }
    return false;
  }
}
