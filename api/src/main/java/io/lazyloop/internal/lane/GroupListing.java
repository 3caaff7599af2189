package io.lazyloop.internal.lane;

import io.lazyloop.LaneGroup;
import io.lazyloop.internal.link.Registry;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A group's name and its entry in the registry. A group is never closed, so it is listed while it
 * has a lane that has not terminated. The dispatcher's lock guards the fields.
 */
public final class GroupListing {
  /** The registry holds this weakly. */
  public final Supplier<LaneGroup.Stats> stats;

  private final Dispatcher dispatcher;
  private @Nullable String name;
  private int lanes;

  GroupListing(Dispatcher dispatcher) {
    this.dispatcher = dispatcher;
    stats = () -> dispatcher.read(this::snapshot);
  }

  /** Takes the lock. A group that is given no name takes that of its first lane. */
  public void setName(String name) {
    dispatcher.underLock(() -> this.name = name);
  }

  /** Takes the lock. */
  void laneOpened(String laneName) {
    if (!dispatcher.isShared()) {
      return;
    }
    dispatcher.lock();
    try {
      name = name == null ? laneName : name;
      if (lanes++ == 0) {
        Registry.GROUPS.add(stats);
      }
    } finally {
      dispatcher.unlock();
    }
  }

  /** The caller holds the lock. */
  void laneTerminated() {
    if (dispatcher.isShared() && --lanes == 0) {
      Registry.GROUPS.remove(stats);
    }
  }

  private LaneGroup.Stats snapshot() {
    SlotUse use = dispatcher.slotUse(null);
    return new LaneGroup.Stats(
        name == null ? "group" : name,
        use.limit(),
        lanes,
        use.running(),
        dispatcher.queuedForSlot(),
        use.completed(),
        use.failed());
  }
}
