package io.lazyloop.events;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** An application's sessions that have a key, and the timer that expires them. */
final class SessionTable extends OnDemandTimer {
  /** A round visits every session, so it comes only this often. */
  private static final int ROUNDS_PER_TIMEOUT = 16;

  private static final long MIN_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

  private final Application application;
  private final long timeoutNanos;

  /** Any thread adds. Whoever finds a session expired removes it. */
  private final Map<Object, Session> sessions = new ConcurrentHashMap<>();

  SessionTable(Application application, long timeoutNanos) {
    super("lazyloop-session-expiry", Math.max(timeoutNanos / ROUNDS_PER_TIMEOUT, MIN_PAUSE_NANOS));
    this.application = application;
    this.timeoutNanos = timeoutNanos;
  }

  Session findOrMake(Object key) {
    Session session = find(key);
    while (session == null) {
      session = ifLive(key, sessions.computeIfAbsent(key, _ -> new Session(application, key)));
    }
    if (application.drain.isDrained()) {
      clear();
      throw application.closed();
    }
    ensureRunning();
    return session;
  }

  @Nullable Session find(Object key) {
    Session session = sessions.get(key);
    return session == null ? null : ifLive(key, session);
  }

  private @Nullable Session ifLive(Object key, Session session) {
    if (session.tryTouch()) {
      return session;
    }
    sessions.remove(key, session);
    return null;
  }

  /** Called once the application has drained. */
  void clear() {
    sessions.clear();
    wake();
  }

  @Override
  boolean hasWork() {
    return !sessions.isEmpty();
  }

  @Override
  long round(long lastPauseNanos) {
    sessions.forEach(
        (key, session) -> {
          if (session.tryExpire(timeoutNanos)) {
            sessions.remove(key, session);
            session.announceExpiry();
          }
        });
    return lastPauseNanos;
  }
}
