package io.lazyloop.internal.lane;

import io.lazyloop.AdmissionPolicy;
import io.lazyloop.AdmissionPolicy.Candidate;
import io.lazyloop.LaneGroup;
import io.lazyloop.Priority;
import io.lazyloop.internal.Load;
import io.lazyloop.internal.Uncaught;
import io.lazyloop.internal.link.Registry;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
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
  /** The lock as a resource. Closing it unlocks, and starts the threads that ready work needs. */
  final class Hold implements AutoCloseable {
    @Override
    public void close() {
      int standbys = workers.reserveStandbys();
      lock.unlock();
      int failed = standbys == 0 ? 0 : workers.start(standbys);
      if (failed > 0) {
        lock.lock();
        try {
          workers.cancelStandbys(failed);
        } finally {
          lock.unlock();
        }
      }
    }
  }

  private static final Comparator<Candidate> BY_INDEX = Comparator.comparingLong(Candidate::index);

  final LaneCounts counts = new LaneCounts();
  final Workers workers = new Workers(this);
  final RoomWatchers roomWatchers = new RoomWatchers();
  final Slots slots;

  private final ReentrantLock lock = new ReentrantLock();
  private final Hold hold = new Hold();
  private final @Nullable AdmissionPolicy policy;
  private final List<LaneCore> candidates = new ArrayList<>();
  private final List<Candidate> candidatesView = Collections.unmodifiableList(candidates);

  /** The registry holds this weakly. A group is listed while it has a live lane. */
  private final Supplier<LaneGroup.Stats> listing = this::stats;

  private @Nullable String name;
  private int liveLanes;
  private long sequence;

  public Dispatcher(int limit, @Nullable AdmissionPolicy policy) {
    slots = new Slots(Slots.OF_GROUP, limit);
    this.policy = policy;
  }

  public void setName(String name) {
    underLock(() -> this.name = name);
  }

  public void setLimit(int limit) {
    try (var _ = lock()) {
      slots.limit = limit;
      admit();
    }
  }

  public Load load(@Nullable Priority goal) {
    return read(() -> counts.load(slots.inUse, goal));
  }

  public LaneGroup.Stats stats() {
    try (var _ = lock()) {
      Load load = counts.load(slots.inUse, null);
      int queued =
          Math.clamp(candidates.stream().mapToLong(Candidate::queued).sum(), 0, Integer.MAX_VALUE);
      String shown = name == null ? "group" : name;
      return new LaneGroup.Stats(
          shown, slots.limit, liveLanes, slots.inUse, queued, load.completed(), load.failed());
    }
  }

  Hold lock() {
    lock.lock();
    return hold;
  }

  /** For rare calls. The paths that every task takes use {@link #lock}, and allocate no lambda. */
  void underLock(Runnable action) {
    try (var _ = lock()) {
      action.run();
    }
  }

  /** As {@link #underLock}, with a result. */
  <T> T read(Supplier<T> query) {
    try (var _ = lock()) {
      return query.get();
    }
  }

  /** Lets go of the lock for a wait. */
  void withoutLock(Runnable wait) {
    try {
      hold.close();
      wait.run();
    } finally {
      lock.lock();
    }
  }

  /** Takes the lock, and numbers a new lane. A group without a name takes its first lane's. */
  long laneOpened(String laneName) {
    try (var _ = lock()) {
      name = name == null ? laneName : name;
      if (isShared() && liveLanes++ == 0) {
        Registry.GROUPS.add(listing);
      }
      return nextNumber();
    }
  }

  void laneTerminated() {
    if (isShared() && --liveLanes == 0) {
      Registry.GROUPS.remove(listing);
    }
  }

  /** Numbers the group's lanes and arrivals. */
  long nextNumber() {
    return sequence++;
  }

  boolean isShared() {
    return policy != null;
  }

  void updateCandidate(LaneCore lane) {
    int position = Collections.binarySearch(candidates, lane, BY_INDEX);
    if (lane.wantsSlot() && position < 0) {
      candidates.add(-position - 1, lane);
    } else if (!lane.wantsSlot() && position >= 0) {
      candidates.remove(position);
    }
  }

  /**
   * Hands out the group's free slots, and completes the {@code whenRoom} futures of the lanes that
   * still have room.
   */
  void admit() {
    slots.grantClaims();
    while (policy != null && slots.anyFree() && !candidates.isEmpty()) {
      LaneCore lane = choose(policy);
      lane.admitNext();
      updateCandidate(lane);
    }
    roomWatchers.announce();
  }

  /** Jobs that go first do so in order of arrival. The policy does not see or charge them. */
  private LaneCore choose(AdmissionPolicy policy) {
    Job oldest = null;
    for (LaneCore lane : candidates) {
      Job next = lane.pending.next();
      if (next.goesFirst && (oldest == null || next.arrival < oldest.arrival)) {
        oldest = next;
      }
    }
    try {
      Candidate choice = oldest != null ? oldest.lane : policy.choose(candidatesView);
      if (choice instanceof LaneCore lane && lane.dispatcher == this && lane.wantsSlot()) {
        return lane;
      }
      throw new IllegalStateException("the admission policy chose no candidate: " + choice);
    } catch (RuntimeException | Error fault) {
      candidates.getFirst().callBack(() -> Uncaught.report(fault));
      return candidates.getFirst();
    }
  }
}
