package io.lazyloop.internal.relief;

import io.lazyloop.internal.loop.Carrier;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * What the scheduler has to tell. Its own threads must not log, since a logger takes locks, so they
 * leave it here for the agent's stall reporter.
 */
public final class Incidents {
  /** A slice that lasts this long is brought to the reporter's notice. */
  public static final long REPORTED_NANOS = 10_000_000;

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

  /** There may be something new to see. The watchdog passes that on, as it may start a thread. */
  void alertLater() {
    pending = true;
  }

  boolean isAlertPending() {
    return pending;
  }

  /** Watchdog. */
  void passOnAlert() {
    Runnable alerted = listener;
    if (pending) {
      pending = false;
      if (alerted != null) {
        alerted.run();
      }
    }
  }

  /** Returns false for a full heap, which is the application's to report, and passes by itself. */
  public boolean count(Throwable failure) {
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
