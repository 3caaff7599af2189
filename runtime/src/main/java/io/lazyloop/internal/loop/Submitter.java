package io.lazyloop.internal.loop;

import io.lazyloop.internal.jdk.NotInlined;
import io.lazyloop.internal.policy.Family;
import io.lazyloop.internal.sync.AtomicBits;

/**
 * A thread that submits tasks from outside the loops. They go to a loop that sleeps, if there is
 * one (promise 1). Otherwise each submitter keeps to a loop of its own until that asks for help, so
 * that many submitters do not meet in one inbox. Only the thread itself uses it.
 */
public final class Submitter {
  final Family children = new Family();
  private int loop;

  /** Takes any number that differs between threads. */
  public Submitter(int seed) {
    loop = seed & Integer.MAX_VALUE;
  }

  @NotInlined
  Loop chooseLoop(Scheduler scheduler) {
    IdleLoops idle = scheduler.idle;
    int last = loop % scheduler.loopCount();
    // A loop that is still waking up takes the rest of a burst too, and shares it if it is slow.
    boolean waking = scheduler.loop(last).sleep.isAnnounced() && !idle.sleepers.get(last);
    int chosen = waking ? last : idle.sleepers.claimLowest();
    if (chosen == AtomicBits.NONE) {
      chosen = idle.askers.get(last) ? (last + 1) % scheduler.loopCount() : last;
    }
    loop = chosen;
    return scheduler.loop(chosen);
  }
}
