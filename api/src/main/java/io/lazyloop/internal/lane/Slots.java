package io.lazyloop.internal.lane;

import io.lazyloop.internal.Signal;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** The slots of a lane, or of a group. The dispatcher's lock guards them. */
final class Slots {
  // The bits of Job.slotsHeld.
  static final byte OF_LANE = 1;
  static final byte OF_GROUP = 2;

  /** A running job that wants a slot back, ahead of all work that has not started. */
  private record Claim(Job job, Signal granted) {}

  private final Queue<Claim> claims = new ArrayDeque<>(0);
  private final byte kind;
  int limit;
  int inUse;

  Slots(byte kind, int limit) {
    this.kind = kind;
    this.limit = limit;
  }

  boolean anyFree() {
    return inUse < limit;
  }

  boolean anyClaimed() {
    return !claims.isEmpty();
  }

  /** The job must be of this lane or group. */
  boolean isHeldBy(Job job) {
    return (job.slotsHeld & kind) != 0;
  }

  /** The job through which the calling thread holds one of these slots. */
  @Nullable Job callersJob() {
    return JobStack.find(this::includeSlotOf);
  }

  boolean areAllHeldBy(Collection<Job> jobs) {
    return jobs.stream().filter(this::includeSlotOf).count() >= limit;
  }

  private boolean includeSlotOf(Job job) {
    return (job.lane.slots == this || job.lane.dispatcher.slots == this) && isHeldBy(job);
  }

  void take(Job job) {
    if (!isHeldBy(job) && job.state != Job.State.ENDED) {
      job.slotsHeld |= kind;
      inUse++;
    }
  }

  /** Returns whether the job had a slot. */
  boolean release(Job job) {
    boolean held = isHeldBy(job);
    if (held) {
      job.slotsHeld ^= kind;
      inUse--;
    }
    return held;
  }

  /** Waits, without the lock and through any interrupt, until a running job has a slot again. */
  void reclaim(Job job) {
    Signal granted = new Signal();
    claims.add(new Claim(job, granted));
    job.lane.dispatch();
    job.lane.dispatcher.withoutLock(granted::awaitUninterruptibly);
  }

  void grantClaims() {
    while (anyFree() && anyClaimed()) {
      take(claims.element().job);
      claims.remove().granted.give();
    }
  }
}
