package io.lazyloop.agent.diagnostics;

import io.lazyloop.internal.relief.Stall;
import java.lang.System.Logger.Level;
import java.util.concurrent.TimeUnit;

/**
 * Decides which stalls are reported, at what level and how often. Only the stall reporter uses it.
 */
final class StallLog {
  /** Far above what class loading and initialisation take, even on a busy machine. */
  private static final long DEFAULT_THRESHOLD_NANOS = TimeUnit.SECONDS.toNanos(5);

  private static final long GAP_NANOS = TimeUnit.SECONDS.toNanos(10);

  private final boolean off;
  private final boolean chosen;
  private final long thresholdNanos;

  /** One for each level, so that reports which nobody reads never crowd out a warning. */
  private final Channel warnings = new Channel(Level.WARNING);

  private final Channel details = new Channel(Level.DEBUG);

  /** Takes the value of the option {@code stall-report}: auto, off, or nanoseconds. */
  StallLog(String option) {
    off = option.equals("off");
    chosen = !off && !option.equals("auto");
    thresholdNanos = chosen ? Long.parseLong(option) : DEFAULT_THRESHOLD_NANOS;
  }

  long thresholdNanos() {
    return thresholdNanos;
  }

  void report(StallSample sample, long nanos) {
    if (!off) {
      // To compute for long, or to wait for a user's typing, is what many programs are for.
      boolean ordinary = sample.stall() == Stall.COMPUTING || sample.readsStandardInput();
      (ordinary && !chosen ? details : warnings).report(sample, nanos);
    }
  }

  private static final class Channel {
    private final Level level;
    private long lastNanos = System.nanoTime() - GAP_NANOS;
    private long leftOut;

    Channel(Level level) {
      this.level = level;
    }

    void report(StallSample sample, long nanos) {
      long now = System.nanoTime();
      if (now - lastNanos < GAP_NANOS) {
        leftOut++;
        return;
      }
      lastNanos = now;
      String name = sample.threadName();
      String message =
          "lazyloop: thread #"
              + sample.threadId()
              + (name.isEmpty() ? "" : " \"" + Text.oneLine(name) + "\"")
              + " has kept its carrier for "
              + TimeUnit.NANOSECONDS.toMillis(nanos)
              + " ms, "
              + sample.kind()
              + (leftOut == 0 ? "" : " (" + leftOut + " more since the last report)")
              + sample.stackText();
      leftOut = 0;
      Log.LOGGER.log(level, message);
    }
  }
}
