package io.lazyloop.events;

import io.lazyloop.internal.Alarm;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** An application's sessions that have a key, and the alarm that expires them. */
final class SessionTable {
  /** A round visits every session, so it comes only this often. */
  private static final int ROUNDS_PER_TIMEOUT = 16;

  private static final long MIN_PAUSE_NANOS = 1_000_000;

  private final Application application;
  private final long timeoutNanos;
  private final long pauseNanos;
  private final Alarm alarm = new Alarm(this::expire);

  /** Any thread adds. Whoever finds a session expired removes it. */
  private final Map<Object, Session> sessions = new ConcurrentHashMap<>();

  SessionTable(Application application, long timeoutNanos) {
    this.application = application;
    this.timeoutNanos = timeoutNanos;
    pauseNanos = Math.max(timeoutNanos / ROUNDS_PER_TIMEOUT, MIN_PAUSE_NANOS);
  }

  Session findOrMake(Object key) {
    Session session = find(key);
    while (session == null) {
      // A second look could find the new session expired, and make another for the same call.
      var made = new Session(application, key);
      session = sessions.putIfAbsent(key, made) == null ? made : find(key);
    }
    if (application.drain.isDrained()) {
      clear();
      throw application.closed();
    }
    alarm.ensureSet(pauseNanos);
    return session;
  }

  @Nullable Session find(Object key) {
    Session session = sessions.get(key);
    if (session != null && !session.tryUse(0)) {
      sessions.remove(key, session);
      return null;
    }
    return session;
  }

  /** Called once the application has drained. */
  void clear() {
    sessions.clear();
    alarm.stop();
  }

  private long expire() {
    sessions.forEach(
        (key, session) -> {
          if (session.tryExpire(timeoutNanos)) {
            sessions.remove(key, session);
            session.announceExpiry();
          }
        });
    return sessions.isEmpty() ? Alarm.NEVER : pauseNanos;
  }
}
