package io.lazyloop.agent.tool;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.summingLong;

import io.lazyloop.agent.diagnostics.Snapshot;
import io.lazyloop.agent.diagnostics.Text;
import io.lazyloop.metrics.CarrierStats;
import io.lazyloop.metrics.DelayHistogram;
import io.lazyloop.metrics.LoopStats;
import io.lazyloop.metrics.StallSite;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/** What {@code top} says of one interval. */
final class Page {
  private static final int MAX_STALL_SITES = 10;
  private static final int MAX_PLATFORM_THREADS = 8;

  /** Threads that use less of a core are left out, as they would show as 0.0%. */
  private static final double LEAST_CPU = 0.0005;

  private final long pid;
  private final Snapshot before;
  private final Snapshot after;
  private final double elapsedNanos;
  private final long cpuNanos;
  private final List<BusyThreads> busyThreads;

  Page(long pid, Target.Reading first, Target.Reading second) {
    this.pid = pid;
    before = first.snapshot();
    after = second.snapshot();
    elapsedNanos = after.loops().getFirst().uptimeNanos() - before.loops().getFirst().uptimeNanos();
    cpuNanos = second.cpuNanos() - first.cpuNanos();
    busyThreads = BusyThreads.between(before.platformThreads(), after.platformThreads());
  }

  /** Shortens the longest tables until the page fits. */
  List<String> lines(int height) {
    List<Table> tables = new ArrayList<>(List.of(loops(), platformThreads(), stallSites()));
    tables.addAll(LibraryTables.between(before, after, this::rate));
    tables.add(threadCounts());
    for (int maxRows = height; ; maxRows--) {
      List<String> lines = summary();
      for (Table table : tables) {
        lines.addAll(table.lines(maxRows));
      }
      if (lines.size() <= height || maxRows <= 1) {
        return lines.subList(0, Math.min(height, lines.size()));
      }
    }
  }

  private List<String> summary() {
    CarrierStats carriers = after.carriers();
    long platformNanos = busyThreads.stream().mapToLong(BusyThreads::cpuNanos).sum();
    List<String> lines = new ArrayList<>();
    lines.add(
        format(
            "pid %d, backend %s, CPU %s of one core%s",
            pid,
            Text.oneLine(after.backend()),
            percent(cpuNanos / elapsedNanos),
            after.platformThreads().isEmpty()
                ? ""
                : "; platform threads use " + percent(platformNanos / elapsedNanos)));
    lines.add("Green threads: " + after.greenThreads());
    lines.add(
        format(
            "Carriers: %d, of which %d mounted and %d stalled; %d waiting for a core",
            carriers.threads(),
            carriers.mounted(),
            carriers.stalled(),
            carriers.longRunnersQueued()));
    lines.add(delays());
    lines.addAll(socketIo());
    return lines;
  }

  private String delays() {
    DelayHistogram delays = after.delays().since(before.delays());
    if (delays.count() == 0) {
      return "Scheduling delay: no thread was resumed in this interval";
    }
    return format(
        "Scheduling delay: 50%% under %s, 90%% under %s, 99%% under %s, all under %s",
        bound(delays, 0.5), bound(delays, 0.9), bound(delays, 0.99), bound(delays, 1));
  }

  private static String bound(DelayHistogram delays, double share) {
    long nanos = delays.quantileNanos(share);
    return nanos == Long.MAX_VALUE ? "infinity" : time(nanos);
  }

  private List<String> socketIo() {
    long onLoops = after.socketOperationsOnLoops() - before.socketOperationsOnLoops();
    long offLoops = after.socketOperationsOffLoops() - before.socketOperationsOffLoops();
    if (busyThreads.stream().anyMatch(BusyThreads::isNativeLoop)) {
      return List.of(
          format(
              "Socket I/O: %s/s on the loops, %s/s on platform threads, and more in native code",
              rate(onLoops), rate(offLoops)),
          "What Netty's native transport does is not counted, and cannot gain.");
    }
    if (onLoops + offLoops == 0) {
      return List.of("Socket I/O: none on the JDK's sockets in this interval");
    }
    double share = onLoops / (double) (onLoops + offLoops);
    return List.of(
        format(
            "Socket I/O: %s on the loops (%s/s), %s on platform threads (%s/s)",
            percent(share), rate(onLoops), percent(1 - share), rate(offLoops)),
        share >= 0.9
            ? "Nearly all I/O on the JDK's sockets can gain."
            : "Only the part on the loops can gain.");
  }

  private Table platformThreads() {
    Table table = new Table(2, "CPU", "COUNT", "PLATFORM THREADS", "WOULD BE GREEN WITH");
    busyThreads.stream()
        .filter(threads -> threads.cpuNanos() / elapsedNanos >= LEAST_CPU)
        .limit(MAX_PLATFORM_THREADS)
        .forEach(
            threads ->
                table.add(
                    format("%.1f%%", 100 * threads.cpuNanos() / elapsedNanos),
                    threads.count(),
                    threads.name(),
                    threads.conversion()));
    return table.alignLeft(3);
  }

  private Table loops() {
    Table table =
        new Table(
            0, "LOOP", "BUSY", "QUEUED", "TIMERS", "SLICES/s", "POLLS/s", "STEALS/s", "RELIEFS/s");
    for (LoopStats loop : after.loops()) {
      LoopStats old = before.loops().get(loop.index());
      table.add(
          loop.index(),
          percent(loop.utilisationSince(old)),
          loop.queued(),
          loop.timers(),
          rate(loop.slices() - old.slices()),
          rate(loop.polls() - old.polls()),
          rate(loop.steals() - old.steals()),
          rate(loop.reliefs() - old.reliefs()));
    }
    return table;
  }

  /**
   * Lists the stall sites by their time in this interval, and then by their time since the start.
   */
  private Table stallSites() {
    Function<StallSite, String> key = site -> site.kind() + site.frame();
    Map<String, Long> old =
        before.stallSites().stream().collect(groupingBy(key, summingLong(StallSite::totalNanos)));
    ToLongFunction<StallSite> recentNanos =
        site -> Math.max(0, site.totalNanos() - old.getOrDefault(key.apply(site), 0L));
    Table table = new Table(5, "NOW", "TOTAL", "LONGEST", "STALLS", "KIND", "SITE");
    after.stallSites().stream()
        .sorted(comparingLong(recentNanos).reversed())
        .limit(MAX_STALL_SITES)
        .forEach(
            site ->
                table.add(
                    time(recentNanos.applyAsLong(site)),
                    time(site.totalNanos()),
                    time(site.longestNanos()),
                    site.stalls(),
                    site.kind(),
                    site.frame().replaceFirst("^([a-z][a-z0-9_]*\\.)+(?=[A-Z])", "")));
    return table;
  }

  private Table threadCounts() {
    Table table = new Table(1, "STARTED", "PLATFORM THREADS, AND WHAT THEY BECAME");
    after.threadCounts().forEach(count -> table.add(count.started(), count.outcome()));
    return table;
  }

  private String rate(long count) {
    double perSecond = count * 1e9 / elapsedNanos;
    return count > 0 && perSecond < 1 ? format("%.1f", perSecond) : format("%.0f", perSecond);
  }

  private static String percent(double share) {
    return Math.round(100 * share) + "%";
  }

  private static String time(long nanos) {
    if (nanos < 1_000_000) {
      return nanos == 0 ? "-" : nanos / 1000 + "us";
    }
    return nanos < 1_000_000_000 ? nanos / 1_000_000 + "ms" : format("%.1fs", nanos / 1e9);
  }

  @SuppressWarnings("AnnotateFormatMethod") // the annotation would be a dependency
  private static String format(String format, Object... values) {
    return String.format(Locale.ROOT, format, values);
  }
}
