package io.lazyloop.events;

/**
 * Decides when a session with a key expires.
 *
 * <pre>
 * idle     begin                  in use
 * in use   the last end           idle      its timeout starts again
 * idle     the timeout has passed expired   for good; only handlers' events still begin
 * </pre>
 */
final class SessionUse {
  // All written under this object's monitor.
  private int uses;
  private long idleSinceNanos = System.nanoTime();
  private boolean expired;

  /** Begins a use, unless the session has expired. */
  synchronized boolean tryBegin() {
    if (!expired) {
      uses++;
    }
    return !expired;
  }

  synchronized void begin() {
    uses++;
  }

  synchronized void end() {
    if (--uses == 0) {
      idleSinceNanos = System.nanoTime();
    }
  }

  /** Starts the timeout again, unless the session has expired. */
  synchronized boolean tryTouch() {
    idleSinceNanos = System.nanoTime();
    return !expired;
  }

  /** Returns true once, if the session has been idle for this long. */
  synchronized boolean tryExpire(long timeoutNanos) {
    if (expired || uses > 0 || System.nanoTime() - idleSinceNanos < timeoutNanos) {
      return false;
    }
    expired = true;
    return true;
  }
}
