package io.lazyloop.internal.tuner;

import java.util.Locale;

/** Cuts to the concurrency that gives the present throughput with nothing queued. */
final class LatencyCut implements TunerCut {
  private static final int CHECK_ENDINGS = 30;
  private static final int CHECK_TURNOVERS = 2;

  /** Two short windows can differ by this much by chance. */
  private static final double HELD = 0.75;

  private final TunedLimit limit;
  private final LatencyAlarm alarm;
  private final TunerSearch search;
  private final long intervalNanos;
  private final TunerWindow slow;
  private final int from;

  LatencyCut(
      TunedLimit limit,
      LatencyAlarm alarm,
      TunerSearch search,
      long intervalNanos,
      TunerWindow slow) {
    this.limit = limit;
    this.alarm = alarm;
    this.search = search;
    this.intervalNanos = intervalNanos;
    this.slow = slow;
    from = limit.chosen();
    String reason =
        String.format(
            Locale.ROOT,
            "latency rose from %.1f ms to %.1f ms",
            alarm.usualNanos() / 1e6,
            slow.latencyNanos() / 1e6);
    int needed = (int) Math.ceil(slow.endedPerNano() * alarm.unqueuedNanos());
    limit.choose(Math.min(from, needed), slow.goalPerSecond(), reason);
  }

  @Override
  public boolean check() {
    TunerWindow after = limit.window();
    if (after.nanos() < intervalNanos
        || after.ended() < Math.max(CHECK_ENDINGS, CHECK_TURNOVERS * (long) after.peakRunning())) {
      return false;
    }
    double kept = after.endedPerNano() / slow.endedPerNano();
    // The backend may be both slower and narrower. This gives the earlier throughput back.
    double needed = limit.chosen() / kept;
    if (kept >= HELD) {
      alarm.accept(after);
      search.resumeAfterLatencyCut(from, after);
    } else if (needed < HELD * slow.meanRunning()) {
      limit.choose(
          Math.min(from, (int) Math.ceil(needed)), after.goalPerSecond(), "the cut was too deep");
      alarm.accept(after);
      search.resumeAfterLatencyCut(from, after);
    } else {
      limit.choose(from, after.goalPerSecond(), "work is as slow with less");
      alarm.accept(slow);
      search.restart();
    }
    return true;
  }
}
