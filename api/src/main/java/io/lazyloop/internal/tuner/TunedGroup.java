package io.lazyloop.internal.tuner;

import io.lazyloop.Priority;
import io.lazyloop.internal.Load;
import io.lazyloop.internal.lane.Dispatcher;
import org.jspecify.annotations.Nullable;

/**
 * Lets a tuner read and change a group's limit. The queues are its lanes', and are left alone.
 *
 * @param goal the band whose completions count, or null for all
 */
public record TunedGroup(Dispatcher group, @Nullable Priority goal) implements TunerTarget {
  @Override
  public Load counts() {
    return group.load(goal);
  }

  @Override
  public int concurrency() {
    return group.stats().limit();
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
