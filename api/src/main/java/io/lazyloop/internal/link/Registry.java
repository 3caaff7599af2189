package io.lazyloop.internal.link;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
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

  /**
   * Each member with its number. Guarded by itself. Members take this lock inside their own, so
   * none is called under it.
   */
  private final Map<Supplier<? extends Record>, Long> members = new WeakHashMap<>();

  /** Guarded by {@code members}. */
  private long added;

  private Registry() {}

  /** Lists a member for as long as something else keeps the supplier alive. */
  public void add(Supplier<? extends Record> member) {
    synchronized (members) {
      members.put(member, added++);
    }
    JmxWatch.memberAdded();
  }

  /** Stops listing a member. */
  public void remove(Supplier<? extends Record> member) {
    synchronized (members) {
      members.remove(member);
    }
  }

  /** A snapshot of each member, under a number that no other member ever has. */
  public <T extends Record> Map<Long, T> byNumber(Class<T> type) {
    Map<Long, Supplier<? extends Record>> live = new TreeMap<>();
    synchronized (members) {
      members.forEach((member, number) -> live.put(number, member));
    }
    Map<Long, T> snapshots = new TreeMap<>();
    live.forEach((number, member) -> snapshots.put(number, type.cast(member.get())));
    return snapshots;
  }

  static boolean hasMembers() {
    return !(LANES.isEmpty() && GROUPS.isEmpty() && POOLS.isEmpty() && CONNECTION_POOLS.isEmpty());
  }

  private boolean isEmpty() {
    synchronized (members) {
      return members.isEmpty();
    }
  }

  private List<Record> snapshots() {
    return List.copyOf(byNumber(Record.class).values());
  }
}
