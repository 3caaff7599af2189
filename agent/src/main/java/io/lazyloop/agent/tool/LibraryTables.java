package io.lazyloop.agent.tool;

import io.lazyloop.LaneGroup;
import io.lazyloop.LaneStats;
import io.lazyloop.OffloadPool;
import io.lazyloop.agent.diagnostics.Snapshot;
import io.lazyloop.agent.tool.MemberTable.Role;
import io.lazyloop.net.ConnectionPool;
import java.util.List;
import java.util.function.LongFunction;

/** The columns that {@code top} shows for lanes, groups and pools. */
final class LibraryTables {
  private LibraryTables() {}

  static List<Table> between(Snapshot before, Snapshot after, LongFunction<String> rate) {
    return List.of(
        lanes().between(before.lanes(), after.lanes(), rate),
        groups().between(before.groups(), after.groups(), rate),
        pools().between(before.pools(), after.pools(), rate),
        connectionPools().between(before.connectionPools(), after.connectionPools(), rate));
  }

  private static MemberTable<LaneStats> lanes() {
    return new MemberTable<>("LANE", LaneStats::name)
        .column("RUNNING", Role.RUNNING, LaneStats::running)
        .column("LIMIT", Role.LIMIT, LaneStats::limit)
        .column("QUEUED", Role.BACKLOG, LaneStats::queued)
        .column("WAITING", Role.BACKLOG, LaneStats::waiting)
        .column("OK/s", Role.GOOD, LaneStats::completed)
        .column("FAILED/s", Role.BAD, LaneStats::failed)
        .column("REJECTED/s", Role.BAD, LaneStats::rejected)
        .column("EXPIRED/s", Role.BAD, LaneStats::expired);
  }

  private static MemberTable<LaneGroup.Stats> groups() {
    return new MemberTable<>("GROUP", LaneGroup.Stats::name)
        .column("RUNNING", Role.RUNNING, LaneGroup.Stats::running)
        .column("LIMIT", Role.LIMIT, LaneGroup.Stats::limit)
        .column("QUEUED", Role.BACKLOG, LaneGroup.Stats::queued)
        .column("LANES", Role.LEVEL, LaneGroup.Stats::lanes)
        .column("OK/s", Role.GOOD, LaneGroup.Stats::completed)
        .column("FAILED/s", Role.BAD, LaneGroup.Stats::failed);
  }

  private static MemberTable<OffloadPool.Stats> pools() {
    return new MemberTable<>("POOL", OffloadPool.Stats::name)
        .column("RUNNING", Role.RUNNING, OffloadPool.Stats::running)
        .column("WORKERS", Role.LIMIT, OffloadPool.Stats::workers)
        .column("QUEUED", Role.BACKLOG, OffloadPool.Stats::queued)
        .column("WAITING", Role.BACKLOG, OffloadPool.Stats::waiting)
        .column("OK/s", Role.GOOD, OffloadPool.Stats::succeeded)
        .column("FAILED/s", Role.BAD, OffloadPool.Stats::failed)
        .column("FULL/s", Role.BAD, OffloadPool.Stats::fullPosts);
  }

  private static MemberTable<ConnectionPool.Stats> connectionPools() {
    return new MemberTable<>("CONNECTIONS TO", ConnectionPool.Stats::name)
        .column("RUNNING", Role.RUNNING, ConnectionPool.Stats::running)
        .column("LIMIT", Role.LIMIT, ConnectionPool.Stats::maxConnections)
        .column("IDLE", Role.LEVEL, ConnectionPool.Stats::idle)
        .column("WAITING", Role.BACKLOG, ConnectionPool.Stats::waiting)
        .column("OK/s", Role.GOOD, ConnectionPool.Stats::succeeded)
        .column("FAILED/s", Role.BAD, ConnectionPool.Stats::failed)
        .column("EXHAUSTED/s", Role.BAD, ConnectionPool.Stats::exhausted);
  }
}
