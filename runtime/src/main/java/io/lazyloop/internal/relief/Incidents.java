package io.lazyloop.internal.relief;

import io.lazyloop.internal.loop.Carrier;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * What the scheduler has to tell. Its own threads must not log, since a logger takes locks, so they
 * leave it here for the {@link StallReporter}.
 */
public final class Incidents {
  /** Counted by any of the scheduler's threads. */
  private final AtomicLong failures = new AtomicLong();

  /** The oldest failure that has not been reported. Set likewise, and cleared by the reporter. */
  private final AtomicReference<@Nullable Throwable> unreported = new AtomicReference<>();

  /**
   * A blocked carrier for which there was no spare. Set by the watchdog, cleared by the reporter.
   */
  private final AtomicReference<@Nullable Carrier> blockedAtLimit = new AtomicReference<>();

  /** Written by the reporter. */
  private volatile boolean limitReported;

  /** Set by any of the scheduler's threads, and cleared by the watchdog. */
  private volatile boolean pending;

  /** Written once, when the agent has started. */
  private volatile @Nullable Runnable listener;

  public void listen(Runnable alerted) {
    listener = alerted;
  }

  /** There may be something new to see. Not for a loop's holder to call. */
  void alert() {
    Runnable alerted = listener;
    if (alerted != null) {
      alerted.run();
    }
  }

  /** The same from a thread that may not start another: the watchdog passes it on. */
  void alertLater() {
    pending = true;
  }

  boolean isAlertPending() {
    return pending;
  }

  /** Watchdog. */
  void passOnAlert() {
    if (pending) {
      pending = false;
      alert();
    }
  }

  /** Returns false for a full heap, which is the application's to report, and passes by itself. */
  boolean count(Throwable failure) {
    if (failure instanceof OutOfMemoryError) {
      return false;
    }
    failures.incrementAndGet();
    return true;
  }

  /** Returns whether it is to be reported, which is not so while an earlier one waits. */
  boolean failed(Throwable failure) {
    boolean kept = count(failure) && unreported.compareAndSet(null, failure);
    if (kept) {
      alertLater();
    }
    return kept;
  }

  public long failures() {
    return failures.get();
  }

  public @Nullable Throwable takeFailure() {
    return unreported.getAndSet(null);
  }

  void limitReached(Carrier blocked) {
    if (!limitReported && blockedAtLimit.compareAndSet(null, blocked)) {
      alertLater();
    }
  }

  public @Nullable Carrier takeBlockedAtLimit() {
    Carrier blocked = blockedAtLimit.getAndSet(null);
    return limitReported ? null : blocked;
  }

  public void limitWasReported() {
    limitReported = true;
  }
}
