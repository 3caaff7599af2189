package io.lazyloop.net;

import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.time.ZoneId;

/** This package's log. It never throws: its callers have connections to look after. */
final class Log {
  static final Logger LOGGER = System.getLogger("io.lazyloop.net");

  private Log() {}

  /**
   * Loads what a first message needs from files. Without a free descriptor that would fail, and
   * leave the JDK's time-zone classes unusable for good.
   */
  static void prepare() {
    var _ = ZoneId.systemDefault();
    var _ = LOGGER.isLoggable(Level.WARNING);
  }

  static void warn(String message, Throwable cause) {
    log(Level.WARNING, message, cause);
  }

  static void debug(String message, Throwable cause) {
    log(Level.DEBUG, message, cause);
  }

  private static void log(Level level, String message, Throwable cause) {
    try {
      LOGGER.log(level, message, cause);
    } catch (RuntimeException | Error loggingFailed) {
      // There is nowhere left to report it.
    }
  }
}
