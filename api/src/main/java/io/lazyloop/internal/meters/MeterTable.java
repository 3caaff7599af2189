package io.lazyloop.internal.meters;

import static java.util.stream.Collectors.toMap;

import io.lazyloop.LaneGroup;
import io.lazyloop.LaneStats;
import io.lazyloop.OffloadPool;
import io.lazyloop.internal.link.AgentLink;
import io.lazyloop.internal.link.Registry;
import io.lazyloop.internal.link.RuntimeStats;
import io.lazyloop.metrics.DelayHistogram.Bucket;
import io.lazyloop.metrics.LoopStats;
import io.lazyloop.net.ConnectionPool;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;

/** Which figure becomes which meter. */
final class MeterTable {
  private MeterTable() {}

  static List<MeterFamily<?>> newFamilies() {
    return List.of(
        runtime(), delayBuckets(), loops(), lanes(), groups(), pools(), connectionPools());
  }

  private static MeterFamily<RuntimeStats> runtime() {
    Supplier<Map<Long, RuntimeStats>> source =
        () -> AgentLink.present() ? Map.of(0L, RuntimeStats.read()) : Map.of();
    return new MeterFamily<>("runtime", "backend", source, RuntimeStats::backend)
        .counter("stalls", RuntimeStats::stalls)
        .counter("stalled.seconds", runtime -> runtime.stalledNanos() / 1e9)
        .counter("failures", RuntimeStats::failures)
        .counter("delay.seconds", runtime -> runtime.delays().sumNanos() / 1e9);
  }

  /** As in Prometheus, a bucket has its bound in seconds, and counts the lower ones too. */
  private static MeterFamily<Bucket> delayBuckets() {
    Function<Bucket, String> bound =
        bucket -> bucket.belowNanos() == Long.MAX_VALUE ? "+Inf" : "" + bucket.belowNanos() / 1e9;
    return new MeterFamily<>("runtime", "le", MeterTable::readBuckets, bound)
        .counter("delays", Bucket::count);
  }

  private static Map<Long, Bucket> readBuckets() {
    Map<Long, Bucket> cumulative = new HashMap<>();
    long count = 0;
    for (Bucket bucket : RuntimeStats.read().delays().buckets()) {
      count += bucket.count();
      cumulative.put(bucket.belowNanos(), new Bucket(bucket.belowNanos(), count));
    }
    return cumulative;
  }

  private static MeterFamily<LoopStats> loops() {
    return new MeterFamily<>("loop", "loop", MeterTable::readLoops, loop -> "" + loop.index())
        .gauge("queued", LoopStats::queued)
        .counter("busy.seconds", loop -> loop.busyNanos() / 1e9)
        .counter("turn.seconds", loop -> loop.turnNanos() / 1e9)
        .counter("turns", LoopStats::turns)
        .counter("polls", LoopStats::polls)
        .counter("steals", LoopStats::steals)
        .counter("reliefs", LoopStats::reliefs);
  }

  private static Map<Long, LoopStats> readLoops() {
    return RuntimeStats.read().loops().stream()
        .collect(toMap(loop -> (long) loop.index(), loop -> loop));
  }

  private static <T extends Record> MeterFamily<T> listed(
      String kind, Registry members, Class<T> type, Function<T, String> nameOf) {
    return new MeterFamily<>(kind, kind, () -> members.byNumber(type), nameOf);
  }

  private static MeterFamily<LaneStats> lanes() {
    return listed("lane", Registry.LANES, LaneStats.class, LaneStats::name)
        .gauge("limit", LaneStats::limit)
        .gauge("running", LaneStats::running)
        .gauge("queued", LaneStats::queued)
        .gauge("waiting", LaneStats::waiting)
        .counter("completed", LaneStats::completed)
        .counter("failed", LaneStats::failed)
        .counter("cancelled", LaneStats::cancelled)
        .counter("rejected", LaneStats::rejected)
        .counter("expired", LaneStats::expired);
  }

  private static MeterFamily<LaneGroup.Stats> groups() {
    return listed("group", Registry.GROUPS, LaneGroup.Stats.class, LaneGroup.Stats::name)
        .gauge("limit", LaneGroup.Stats::limit)
        .gauge("running", LaneGroup.Stats::running)
        .gauge("queued", LaneGroup.Stats::queued)
        .counter("completed", LaneGroup.Stats::completed)
        .counter("failed", LaneGroup.Stats::failed);
  }

  private static MeterFamily<OffloadPool.Stats> pools() {
    return listed("pool", Registry.POOLS, OffloadPool.Stats.class, OffloadPool.Stats::name)
        .gauge("workers", OffloadPool.Stats::workers)
        .gauge("running", OffloadPool.Stats::running)
        .gauge("queued", OffloadPool.Stats::queued)
        .gauge("waiting", OffloadPool.Stats::waiting)
        .counter("succeeded", OffloadPool.Stats::succeeded)
        .counter("failed", OffloadPool.Stats::failed)
        .counter("cancelled", OffloadPool.Stats::cancelled)
        .counter("full", OffloadPool.Stats::fullPosts);
  }

  private static MeterFamily<ConnectionPool.Stats> connectionPools() {
    return listed(
            "connections",
            Registry.CONNECTION_POOLS,
            ConnectionPool.Stats.class,
            ConnectionPool.Stats::name)
        .gauge("limit", ConnectionPool.Stats::maxConnections)
        .gauge("running", ConnectionPool.Stats::running)
        .gauge("idle", ConnectionPool.Stats::idle)
        .gauge("waiting", ConnectionPool.Stats::waiting)
        .counter("succeeded", ConnectionPool.Stats::succeeded)
        .counter("failed", ConnectionPool.Stats::failed)
        .counter("exhausted", ConnectionPool.Stats::exhausted);
  }
}
