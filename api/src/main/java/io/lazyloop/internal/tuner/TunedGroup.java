package io.lazyloop.internal.tuner;

import io.lazyloop.Priority;
import io.lazyloop.internal.lane.Dispatcher;
import io.lazyloop.internal.lane.SlotUse;
import org.jspecify.annotations.Nullable;

/**
 * Lets a tuner read and change a group's limit. The queues are its lanes', and are left alone.
 *
 * @param goal the band whose completions count, or null for all
 */
public record TunedGroup(Dispatcher group, @Nullable Priority goal) implements TunerTarget {
  @Override
  public Counts counts() {
    SlotUse now = group.slotUse(goal);
    return new Counts(now.running(), now.completed(), now.completedInBand(), now.failed(), 0, 0, 0);
  }

  @Override
  public int concurrency() {
    return group.slotUse(goal).limit();
  }

  @Override
  public void setConcurrency(int concurrency) {
    group.setLimit(concurrency);
  }

  @Override
  public boolean isClosed() {
    return false;
  }
}
