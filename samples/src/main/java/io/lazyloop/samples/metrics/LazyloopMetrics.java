package io.lazyloop.samples.metrics;

import io.lazyloop.LaneStats;
import io.lazyloop.OffloadPool;
import io.lazyloop.metrics.LazyloopMXBean;
import io.lazyloop.metrics.LoopStats;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/** The MXBean as Micrometer meters. Bind again to add lanes and pools that were built since. */
public final class LazyloopMetrics implements MeterBinder {
  private final Rows<LoopStats> loops;
  private final Rows<LaneStats> lanes;
  private final Rows<OffloadPool.Stats> pools;

  public LazyloopMetrics(LazyloopMXBean runtime) {
    loops = new Rows<>("loop", runtime::getLoops, loop -> Integer.toString(loop.index()));
    lanes = new Rows<>("lane", runtime::getLanes, LaneStats::name);
    pools = new Rows<>("pool", runtime::getPools, OffloadPool.Stats::name);
  }

  @Override
  public void bindTo(MeterRegistry registry) {
    loops.read();
    // The rate of busy seconds is the utilisation; turn seconds over turns, the scheduling delay.
    loops.counter(registry, "busy.seconds", loop -> loop.busyNanos() / 1e9);
    loops.counter(registry, "turn.seconds", loop -> loop.turnNanos() / 1e9);
    loops.counter(registry, "turns", LoopStats::turns);
    loops.counter(registry, "polls", LoopStats::polls);
    loops.counter(registry, "steals", LoopStats::steals);
    loops.counter(registry, "reliefs", LoopStats::reliefs);
    loops.gauge(registry, "queued", LoopStats::queued);

    lanes.read();
    lanes.gauge(registry, "running", LaneStats::running);
    lanes.gauge(registry, "queued", LaneStats::queued);
    lanes.counter(registry, "completed", LaneStats::completed);
    lanes.counter(registry, "failed", LaneStats::failed);
    lanes.counter(registry, "rejected", LaneStats::rejected);
    lanes.counter(registry, "expired", LaneStats::expired);

    pools.read();
    pools.gauge(registry, "running", OffloadPool.Stats::running);
    pools.gauge(registry, "queued", OffloadPool.Stats::queued);
    pools.counter(registry, "succeeded", OffloadPool.Stats::succeeded);
    pools.counter(registry, "failed", OffloadPool.Stats::failed);
  }

  /** One attribute of the bean, read once for a whole scrape. Rows of one name are added up. */
  private static final class Rows<T> {
    private static final long FRESH_NANOS = 100_000_000;

    private final String kind;
    private final Supplier<List<T>> source;
    private final Function<T, String> name;

    // Guarded by this.
    private Map<String, List<T>> byName = Map.of();
    private long readNanos;

    Rows(String kind, Supplier<List<T>> source, Function<T, String> name) {
      this.kind = kind;
      this.source = source;
      this.name = name;
    }

    synchronized void read() {
      byName = source.get().stream().collect(Collectors.groupingBy(name));
      readNanos = System.nanoTime();
    }

    private synchronized double sum(String key, ToDoubleFunction<T> figure) {
      if (System.nanoTime() - readNanos > FRESH_NANOS) {
        read();
      }
      return byName.getOrDefault(key, List.of()).stream().mapToDouble(figure).sum();
    }

    private synchronized List<String> names() {
      return List.copyOf(byName.keySet());
    }

    void gauge(MeterRegistry registry, String meter, ToDoubleFunction<T> figure) {
      for (String key : names()) {
        Gauge.builder("lazyloop." + kind + "." + meter, this, rows -> rows.sum(key, figure))
            .tag(kind, key)
            .strongReference(true) // for the counters too, which hold this weakly
            .register(registry);
      }
    }

    void counter(MeterRegistry registry, String meter, ToDoubleFunction<T> figure) {
      for (String key : names()) {
        FunctionCounter.builder(
                "lazyloop." + kind + "." + meter, this, rows -> rows.sum(key, figure))
            .tag(kind, key)
            .register(registry);
      }
    }
  }
}
