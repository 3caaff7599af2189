package io.lazyloop.agent.diagnostics;

import io.lazyloop.internal.io.Io;
import io.lazyloop.internal.io.poll.PollerCensus;
import io.lazyloop.metrics.CarrierStats;
import io.lazyloop.metrics.LoopStats;
import java.util.Formatter;
import java.util.List;
import java.util.Locale;

/** The answers to {@code jcmd}'s {@code Thread.vthread_scheduler} and {@code vthread_pollers}. */
final class JcmdText {
  private JcmdText() {}

  static String scheduler() {
    List<LoopStats> loops = Readings.loops();
    CarrierStats carriers = Readings.carriers();
    Formatter text = new Formatter(Locale.ROOT);
    text.format(
        "lazyloop[backend = %s, parallelism = %d, size = %d, mounted = %d, stalled = %d,"
            + " queued = %d]%n",
        Io.backend().optionName(),
        Diagnostics.parallelism(),
        carriers.threads(),
        carriers.mounted(),
        carriers.stalled(),
        Readings.queued());
    for (LoopStats loop : loops) {
      text.format(
          "[%d] busy = %d ms, queued = %d, timers = %d, slices = %d, steals = %d, reliefs = %d%n",
          loop.index(),
          loop.busyNanos() / 1_000_000,
          loop.queued(),
          loop.timers(),
          loop.slices(),
          loop.steals(),
          loop.reliefs());
    }
    return text.toString();
  }

  static String pollers() {
    PollerCensus[] pollers = PollerCensus.take();
    Formatter text = new Formatter(Locale.ROOT);
    text.format("lazyloop I/O pollers (%s), one for each loop:%n", Io.backend().optionName());
    for (LoopStats loop : Readings.loops()) {
      PollerCensus poller = pollers[loop.index()];
      text.format(
          "[%d] registered = %d, readers = %d, writers = %d, polls = %d, events = %d%n",
          loop.index(),
          poller.registered,
          poller.waitingToRead,
          poller.waitingToWrite,
          loop.polls(),
          loop.events());
    }
    return text.toString();
  }
}
