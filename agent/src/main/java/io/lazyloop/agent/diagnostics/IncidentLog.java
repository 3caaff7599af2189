package io.lazyloop.agent.diagnostics;

import io.lazyloop.internal.io.Io;
import io.lazyloop.internal.loop.Carrier;
import io.lazyloop.internal.machine.ProbedThread;
import io.lazyloop.internal.relief.Incidents;
import io.lazyloop.internal.relief.Stall;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Logs the scheduler's failures, and that it ran out of carriers. For the stall reporter. */
final class IncidentLog {
  /** A failure that repeats on every poll must not fill the log. */
  private static final long FAILURE_GAP_NANOS = TimeUnit.SECONDS.toNanos(10);

  private final Incidents incidents = Io.relief().incidents;
  private long failureLoggedNanos = System.nanoTime() - FAILURE_GAP_NANOS;

  void look() {
    Throwable failure = incidents.takeFailure();
    if (failure != null && System.nanoTime() - failureLoggedNanos >= FAILURE_GAP_NANOS) {
      failureLoggedNanos = System.nanoTime();
      Log.LOGGER.log(
          Level.ERROR,
          "lazyloop: the scheduler failed and goes on (" + incidents.failures() + " so far)",
          failure);
    }
    Carrier blocked = incidents.takeBlockedAtLimit();
    ProbedThread thread = blocked == null ? null : (ProbedThread) blocked.thread;
    if (thread != null) {
      logLimit(new CarrierView(thread, false).mounted());
    }
  }

  private void logLimit(@Nullable Thread green) {
    List<StackTraceElement> stack = green == null ? List.of() : List.of(green.getStackTrace());
    if (green == null || stack.isEmpty()) {
      return; // The call has returned. The next that meets the limit is reported instead.
    }
    incidents.limitWasReported();
    Log.LOGGER.log(
        Level.WARNING,
        "lazyloop: all "
            + Io.scheduler().settings().maxCarriers()
            + " carriers that jdk.virtualThreadScheduler.maxPoolSize allows are in use,"
            + " so a loop waits for thread #"
            + green.threadId()
            + ", which blocks"
            + new StallSample(Stall.BLOCKED, green.getName(), green.threadId(), stack).stackText());
  }
}
