package io.lazyloop.agent.diagnostics;

import io.lazyloop.agent.conversion.ConversionAdvice;
import io.lazyloop.agent.jdk.LiveThreads;
import io.lazyloop.agent.jdk.ThreadFields;
import io.lazyloop.agent.threads.ThreadCensus;
import io.lazyloop.internal.io.Io;
import io.lazyloop.internal.link.FlatRecords;
import io.lazyloop.internal.link.LibraryStats;
import io.lazyloop.internal.loop.CarrierThread;
import io.lazyloop.internal.loop.Delays;
import io.lazyloop.internal.loop.Loop;
import io.lazyloop.internal.loop.LoopCounters;
import io.lazyloop.internal.relief.PooledCarrier;
import io.lazyloop.metrics.CarrierStats;
import io.lazyloop.metrics.DelayHistogram;
import io.lazyloop.metrics.DelayHistogram.Bucket;
import io.lazyloop.metrics.LoopStats;
import io.lazyloop.metrics.ThreadCount;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;

/** Reads the counters. Any thread may, and the loops do not notice. */
final class Readings {
  private Readings() {}

  /** The waits of all threads since the start. */
  static DelayHistogram delays() {
    Delays all = new Delays();
    for (PooledCarrier pooled : Io.relief().carriers()) {
      all.add(pooled.carrier.delays);
    }
    List<Bucket> buckets = new ArrayList<>();
    for (int index = 0; index < Delays.BUCKETS; index++) {
      long bound = index == Delays.BUCKETS - 1 ? Long.MAX_VALUE : 1024L << index;
      buckets.add(new Bucket(bound, all.counts[index]));
    }
    return new DelayHistogram(buckets, all.sumNanos);
  }

  static List<LoopStats> loops() {
    DelayHistogram delays = delays();
    int count = Io.scheduler().loopCount();
    List<LoopStats> loops = new ArrayList<>();
    for (int index = 0; index < count; index++) {
      Loop loop = Io.scheduler().loop(index);
      LoopCounters counters = loop.counters;
      long now = System.nanoTime();
      loops.add(
          new LoopStats(
              index,
              loop.load.uptimeNanos(now),
              loop.load.busyNanos(now),
              loop.queueDepth(),
              loop.timerCount(),
              loop.token.slices(),
              counters.polls,
              counters.events,
              0,
              counters.steals,
              counters.reliefs,
              delays.count() / count,
              delays.sumNanos() / count));
    }
    return loops;
  }

  static CarrierStats carriers() {
    List<CarrierView> carriers = CarrierView.all(Io.relief());
    int mounted = 0;
    int stalled = 0;
    for (CarrierView carrier : carriers) {
      if (carrier.carrier().isInSlice()) {
        mounted++;
        stalled += carrier.isOffLoop() ? 1 : 0;
      }
    }
    return new CarrierStats(carriers.size(), mounted, stalled, Io.scheduler().cores.waiting());
  }

  /** The tasks that wait for a loop or for a core. */
  static long queued() {
    return loops().stream().mapToLong(LoopStats::queued).sum() + Io.scheduler().cores.waiting();
  }

  /** The lanes, groups and pools of every copy of the library, by name. */
  static LibraryStats library() {
    return LibraryStats.merge(
        Libraries.all().stream().map(source -> LibraryStats.from(source.get())).toList());
  }

  static List<ThreadCount> threadCounts() {
    List<ThreadCount> counts = new ArrayList<>();
    counts.add(new ThreadCount("green", ThreadCensus.green()));
    ThreadCensus.stayed()
        .forEach(
            (why, count) -> counts.add(new ThreadCount("platform: " + why.description(), count)));
    counts.removeIf(count -> count.started() == 0);
    return counts;
  }

  /** Empty in a runtime without {@code java.management}, which has the threads' CPU clocks. */
  private static List<Snapshot.PlatformThread> platformThreads() {
    List<Snapshot.PlatformThread> threads = new ArrayList<>();
    if (ModuleLayer.boot().findModule("java.management").isEmpty()) {
      return threads;
    }
    ThreadMXBean clocks = ManagementFactory.getThreadMXBean();
    for (Thread thread : ThreadFields.platformThreads()) {
      long id = thread.threadId();
      long cpuNanos = clocks.isThreadCpuTimeSupported() ? clocks.getThreadCpuTime(id) : -1;
      if (cpuNanos > 0 && !(thread instanceof CarrierThread)) {
        String conversion = ConversionAdvice.about(thread);
        threads.add(new Snapshot.PlatformThread(id, thread.getName(), cpuNanos, conversion));
      }
    }
    return threads;
  }

  /** A copy of the JVM's agent properties, with a snapshot among them. */
  static Properties forTop(Properties stock) {
    SocketTally.watch();
    LibraryStats library = library();
    Snapshot snapshot =
        new Snapshot(
            Io.backend().optionName(),
            loops(),
            delays(),
            carriers(),
            library.lanes(),
            library.groups(),
            library.pools(),
            library.connectionPools(),
            StallSites.ALL.worstFirst(),
            threadCounts(),
            LiveThreads.green(),
            platformThreads(),
            SocketTally.onLoops(),
            SocketTally.offLoops());
    Properties all = new Properties();
    for (String name : stock.stringPropertyNames()) {
      all.setProperty(name, stock.getProperty(name));
    }
    all.putAll(FlatRecords.write(Snapshot.PREFIX, snapshot));
    return all;
  }
}
