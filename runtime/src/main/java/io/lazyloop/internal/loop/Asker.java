package io.lazyloop.internal.loop;

import io.lazyloop.internal.jdk.NotInlined;
import io.lazyloop.internal.policy.Demand;
import io.lazyloop.internal.sync.AtomicBits;

/** How one loop asks the others for help, as its {@link Demand} says. For the loop's holder. */
final class Asker {
  private final Loop own;
  private final IdleLoops idle;
  private final Demand demand;

  /** Whether this loop's bit among the askers is set. */
  private boolean asking;

  /** The index of the loop that this one last woke. It is only a hint. */
  private int lastCalled;

  Asker(Loop own, IdleLoops idle) {
    this.own = own;
    this.idle = idle;
    demand = own.demand;
  }

  /** Looks at what will wait behind the task that is about to be taken. */
  @NotInlined
  void beforeSlice(long now) {
    long added = own.queue.entered();
    long taken = own.queue.left() + (own.queue.hasNext() ? 0 : 1);
    demand.sliceBegins(now, taken, added, idle.nextHasCore());
    if (taken < added && demand.shouldCall(now)) {
      callThief(now);
    } else if (demand.wantsStandby()) {
      callStandby(now);
    } else if (asking) {
      asking = false;
      idle.askers.clear(own.index());
    }
  }

  /** The slice that has begun is not expected to be brief. */
  void expectSlowSlice(boolean isLong, long now) {
    boolean tasksWait = !own.queue.isEmpty();
    if (tasksWait) {
      demand.expectOverdue(now);
    }
    if (tasksWait && demand.shouldCall(now)) {
      callThief(now);
    } else if (isLong || !demand.isCrowded()) {
      callStandby(now);
    }
  }

  /** The running slice has queued a thread, and is expected to go on. */
  void addedUrgent(long now) {
    if (demand.becomeUrgent(now)) {
      callThief(now);
    }
  }

  @NotInlined
  private void callThief(long now) {
    demand.watchBriefly();
    ask();
    if (!idle.sleepers.isEmpty()) {
      own.spread.publish(now);
      int called = idle.wakeOne();
      lastCalled = called == AtomicBits.NONE ? lastCalled : called;
    }
  }

  /** Whether an idle core is likely to take the run-next task. The running slice may ask too. */
  boolean hasIdleHelper() {
    return demand.handsOver() && idle.hasIdleCore(lastCalled);
  }

  /** Has another loop look after this one, at least until this one next begins a slice. */
  @NotInlined
  void callStandby(long now) {
    ask();
    if (idle.canCallStandby()) {
      own.spread.publish(now);
      idle.callStandby();
    }
  }

  private void ask() {
    if (!asking) {
      idle.askers.set(own.index());
      asking = true;
    }
  }
}
