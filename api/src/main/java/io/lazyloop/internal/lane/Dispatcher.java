package io.lazyloop.internal.lane;

import io.lazyloop.AdmissionPolicy;
import io.lazyloop.AdmissionPolicy.Candidate;
import io.lazyloop.Priority;
import io.lazyloop.internal.Uncaught;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What the lanes of a group share: one lock, the group's slots and the workers. A lane outside any
 * group has a dispatcher to itself, with no limit and no policy.
 *
 * <p>The lock guards all state of the group, its lanes and their jobs. Whenever it is free, no
 * waiting job could have a slot or a place in the queue. So a new job that finds either one free
 * overtakes nobody. No user code but the policy runs under it.
 */
public final class Dispatcher {
  private static final Comparator<Candidate> BY_INDEX = Comparator.comparingLong(Candidate::index);

  public final GroupListing listing = new GroupListing(this);
  final SlotCounts slotCounts = new SlotCounts();
  final Workers workers = new Workers(this);
  public final JobStacks jobStacks = new JobStacks();
  public final RoomWatchers roomWatchers = new RoomWatchers();

  private final ReentrantLock lock = new ReentrantLock();
  private final @Nullable AdmissionPolicy policy;
  private final List<Candidate> candidates = new ArrayList<>();
  private final List<Candidate> candidatesView = Collections.unmodifiableList(candidates);

  /** Jobs that lent out their group slot and want it back. */
  private final JobList returning = new JobList();

  private int limit;
  private int slotsInUse;
  private long lanes;
  private long arrivals;

  public Dispatcher(int limit, @Nullable AdmissionPolicy policy) {
    this.limit = limit;
    this.policy = policy;
  }

  public void lock() {
    lock.lock();
  }

  /** Unlocks, and then starts the threads that ready work needs. */
  public void unlock() {
    unlockAndStartStandbys();
  }

  /** For rare calls. The paths that every task takes lock by hand, and so allocate no lambda. */
  void underLock(Runnable action) {
    lock();
    try {
      action.run();
    } finally {
      unlock();
    }
  }

  /** As {@link #underLock}, with a result. */
  public <T> T read(Supplier<T> query) {
    lock();
    try {
      return query.get();
    } finally {
      unlock();
    }
  }

  private boolean unlockAndStartStandbys() {
    int standbys = workers.reserveStandbys();
    lock.unlock();
    if (standbys == 0) {
      return false;
    }
    int failed = standbys - workers.start(standbys);
    if (failed > 0) {
      lock();
      workers.cancelStandbys(failed);
      lock.unlock();
    }
    return true;
  }

  /**
   * Parks without the lock until the condition holds, the time is up or the thread is interrupted.
   * The interrupt stays pending.
   */
  public void await(BooleanSupplier condition, long timeoutNanos) {
    long start = System.nanoTime();
    long left = timeoutNanos;
    while (!condition.getAsBoolean() && left > 0 && !Thread.currentThread().isInterrupted()) {
      try {
        // Starting a thread may park, and so consume this thread's unpark. The condition is then
        // checked again before parking.
        if (!unlockAndStartStandbys()) {
          park(left);
        }
      } finally {
        lock();
      }
      if (timeoutNanos != Long.MAX_VALUE) {
        left = timeoutNanos - (System.nanoTime() - start);
      }
    }
  }

  private void park(long nanos) {
    if (nanos == Long.MAX_VALUE) {
      LockSupport.park(this);
    } else {
      LockSupport.parkNanos(this, nanos);
    }
  }

  void awaitUninterruptibly(BooleanSupplier condition) {
    boolean interrupted = false;
    while (!condition.getAsBoolean()) {
      interrupted |= Thread.interrupted();
      await(condition, Long.MAX_VALUE);
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  long nextLaneIndex() {
    return read(() -> lanes++);
  }

  public void setLimit(int limit) {
    underLock(
        () -> {
          this.limit = limit;
          admit();
        });
  }

  /** Takes the lock, and reads the group's slots. */
  public SlotUse slotUse(@Nullable Priority band) {
    return read(() -> slotCounts.snapshot(limit, slotsInUse, band));
  }

  /** The queued work of the lanes that have a slot of their own free, and lack the group's. */
  int queuedForSlot() {
    long queued = candidates.stream().mapToLong(Candidate::queued).sum();
    return Math.clamp(queued, 0, Integer.MAX_VALUE);
  }

  long nextArrival() {
    return arrivals++;
  }

  boolean isShared() {
    return policy != null;
  }

  boolean hasFreeSlot() {
    return slotsInUse < limit;
  }

  void takeSlot(Job job) {
    job.hasGroupSlot = true;
    slotsInUse++;
  }

  public void releaseSlot(Job job) {
    if (job.hasGroupSlot) {
      job.hasGroupSlot = false;
      slotsInUse--;
    }
  }

  /** Queues a running job for a group slot, ahead of all work that has not started. */
  void addReturning(Job job) {
    returning.add(job);
    admit();
  }

  void setCandidate(LaneCore lane, boolean wantsSlot) {
    int position = Collections.binarySearch(candidates, lane, BY_INDEX);
    if (wantsSlot && position < 0) {
      candidates.add(-position - 1, lane);
    } else if (!wantsSlot && position >= 0) {
      candidates.remove(position);
    }
  }

  /**
   * Hands out the group's free slots, and completes the {@code whenRoom} futures of the lanes that
   * still have room.
   */
  void admit() {
    fillSlots();
    roomWatchers.announce();
  }

  private void fillSlots() {
    while (hasFreeSlot()) {
      Job job = returning.poll();
      if (job != null) {
        takeSlot(job);
        LockSupport.unpark(job.thread);
      } else if (policy == null || candidates.isEmpty()) {
        return;
      } else {
        LaneCore lane = choose(policy);
        lane.admitNext();
        setCandidate(lane, lane.wantsSlot());
      }
    }
  }

  private LaneCore choose(AdmissionPolicy policy) {
    try {
      Candidate choice = policy.choose(candidatesView);
      if (choice instanceof LaneCore lane && lane.dispatcher == this && lane.wantsSlot()) {
        return lane;
      }
      throw new IllegalStateException("the admission policy chose no candidate: " + choice);
    } catch (RuntimeException | Error fault) {
      LaneCore first = (LaneCore) candidates.getFirst();
      first.callBack(() -> Uncaught.report(fault));
      return first;
    }
  }
}
