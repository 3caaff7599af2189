package io.lazyloop.internal.link;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.Supplier;

/**
 * The lanes, the groups or the pools of one kind that have neither ended nor been collected. Each
 * member is a source of snapshots for JMX, Micrometer and the agent.
 */
public final class Registry {
  /** The live lanes. Their names need not be unique. */
  public static final Registry LANES = new Registry();

  /** The offload pools that are open. */
  public static final Registry POOLS = new Registry();

  /** The groups that have a live lane. */
  public static final Registry GROUPS = new Registry();

  /** The connection pools that are open. */
  public static final Registry CONNECTION_POOLS = new Registry();

  static final String PREFIX = "library";

  /** All the snapshots. The agent holds this weakly, so that an application can be unloaded. */
  public static final Supplier<Map<String, String>> SOURCE =
      () ->
          FlatRecords.write(
              PREFIX,
              new Snapshots(
                  LANES.snapshots(),
                  GROUPS.snapshots(),
                  POOLS.snapshots(),
                  CONNECTION_POOLS.snapshots()));

  static {
    AgentLink.publish(SOURCE);
  }

  record Snapshots(
      List<Record> lanes, List<Record> groups, List<Record> pools, List<Record> connectionPools) {}

  /** Guarded by itself. Members take this lock inside their own, so none is called under it. */
  private final Set<Supplier<? extends Record>> members =
      Collections.newSetFromMap(new WeakHashMap<>());

  private Registry() {}

  /** Lists a member for as long as something else keeps the supplier alive. */
  public void add(Supplier<? extends Record> member) {
    synchronized (members) {
      members.add(member);
    }
  }

  /** Stops listing a member. */
  public void remove(Supplier<? extends Record> member) {
    synchronized (members) {
      members.remove(member);
    }
  }

  private List<Record> snapshots() {
    List<Supplier<? extends Record>> live;
    synchronized (members) {
      live = List.copyOf(members);
    }
    return live.stream().<Record>map(Supplier::get).toList();
  }
}
