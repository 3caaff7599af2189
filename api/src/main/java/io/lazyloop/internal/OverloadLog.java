package io.lazyloop.internal;

import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * Logs one line when work begins to be turned away, and one when that has ceased for a second. An
 * alarm writes both, so that callers may hold a lock.
 */
public final class OverloadLog {
  private static final long QUIET_NANOS = 1_000_000_000;

  private final Alarm alarm = new Alarm(this::look);
  private final Supplier<Logger> logger;
  private final String subject;
  private final String cause;
  private final BooleanSupplier persists;

  // All guarded by this.
  private boolean overloaded;
  private long firstNanos;
  private long lastNanos;
  private boolean announced;

  /**
   * Makes the log of one lane or listener.
   *
   * @param persists whether the overload lasts even though nothing new is noted
   */
  public OverloadLog(
      Supplier<Logger> logger, String subject, String cause, BooleanSupplier persists) {
    this.logger = logger;
    this.subject = subject;
    this.cause = cause;
    this.persists = persists;
  }

  /** Notes that work was turned away or held back. */
  public synchronized void note() {
    lastNanos = System.nanoTime();
    if (!overloaded) {
      overloaded = true;
      firstNanos = lastNanos;
      alarm.ensureSet(0);
    }
  }

  private long look() {
    boolean lasts = persists.getAsBoolean();
    boolean begins;
    long millis;
    synchronized (this) {
      lastNanos = lasts ? System.nanoTime() : lastNanos;
      if (!overloaded || (announced && System.nanoTime() - lastNanos < QUIET_NANOS)) {
        return overloaded ? QUIET_NANOS / 4 : Alarm.NEVER;
      }
      begins = !announced;
      overloaded = announced = begins;
      millis = (lastNanos - firstNanos) / 1_000_000;
    }
    String news = begins ? " is overloaded: " + cause : " has recovered, after " + millis + " ms";
    logger.get().log(begins ? Level.WARNING : Level.INFO, "lazyloop: " + subject + news);
    return begins ? QUIET_NANOS : Alarm.NEVER;
  }
}
