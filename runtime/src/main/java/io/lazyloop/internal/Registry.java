package io.lazyloop.internal;

import io.lazyloop.LaneStats;
import io.lazyloop.OffloadPool;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.Supplier;

/**
 * The things of one kind that have neither terminated nor been collected, for metrics.
 *
 * @param <S> the type of their snapshots
 */
public final class Registry<S> {
  /** The live lanes. Their names need not be unique. */
  public static final Registry<LaneStats> LANES = new Registry<>();

  /** The offload pools that are open. */
  public static final Registry<OffloadPool.Stats> POOLS = new Registry<>();

  static {
    AgentLink.publish(LibraryStats.SOURCE);
  }

  /** Guarded by itself. Members take this lock inside their own, so none is called under it. */
  private final Set<Supplier<S>> members = Collections.newSetFromMap(new WeakHashMap<>());

  private Registry() {}

  /** Lists a member for as long as something else keeps the supplier alive. */
  public void add(Supplier<S> member) {
    synchronized (members) {
      members.add(member);
    }
  }

  /** Stops listing a member. */
  public void remove(Supplier<S> member) {
    synchronized (members) {
      members.remove(member);
    }
  }

  /** A snapshot of each member, in no particular order. */
  public List<S> snapshots() {
    List<Supplier<S>> live;
    synchronized (members) {
      live = List.copyOf(members);
    }
    return live.stream().map(Supplier::get).toList();
  }
}
