package io.lazyloop.internal.lane;

import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Expires a lane's delayed jobs on time, from one virtual thread that lives only while there are
 * any. A later job never expires sooner, so that thread need not be woken for it. The dispatcher's
 * lock guards {@link #timer}.
 */
final class ExpiryTimer {
  private final LaneCore lane;
  private final long nanos;
  private @Nullable Thread timer;

  ExpiryTimer(LaneCore lane, long nanos) {
    this.lane = lane;
    this.nanos = nanos;
  }

  static boolean hasPassed(Job job) {
    return job.isDroppable() && System.nanoTime() - job.expiresAtNanos >= 0;
  }

  void stamp(Job job) {
    job.expiresAtNanos = System.nanoTime() + nanos;
  }

  /** Without the thread a late job is still dropped, when its turn comes or its place is needed. */
  void watch() {
    if (timer == null) {
      var _ = lane.tryStartTimer(this::start);
    }
  }

  private void start() {
    Thread thread = Workers.newThread(this::expireUntilEmpty);
    thread.setName(lane.name() + "-deadline");
    thread.start();
    timer = thread;
  }

  void wake() {
    LockSupport.unpark(timer);
  }

  private void expireUntilEmpty() {
    lane.dispatcher.lock();
    try {
      for (Job job; (job = lane.pending.firstToExpire()) != null; ) {
        Thread.interrupted(); // A stray interrupt would turn the wait into a spin.
        lane.dispatcher.await(lane.pending::isEmpty, job.expiresAtNanos - System.nanoTime());
        lane.expireOverdue();
      }
    } finally {
      timer = null;
      lane.dispatcher.unlock();
    }
  }
}
