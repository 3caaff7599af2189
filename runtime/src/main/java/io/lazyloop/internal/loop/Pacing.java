package io.lazyloop.internal.loop;

/**
 * Spaces out the polls of a loop that serves very many small requests, as a network card moderates
 * its interrupts. Polling the moment it runs dry, such a loop would find a handful of events each
 * time, and spend a tenth of its time on the calls and sleeps between them. Only its holder uses
 * this.
 *
 * <p>Each window of time decides for the next. It must have had enough events to fill a batch in
 * every period, and hardly any from a peer that answers at once, whom each pause would slow down.
 */
public final class Pacing {
  private static final long MIN_WINDOW_NANOS = 10_000_000;
  private static final int MIN_PERIODS_PER_WINDOW = 8;

  /** Fewer in a period would not pay for the sleep. */
  private static final int MIN_EVENTS_PER_PERIOD = 8;

  /** Two events of one descriptor within this many periods are a conversation. */
  private static final int CONVERSATION_PERIODS = 4;

  /** Conversations may have one in this many events. */
  private static final int CONVERSATION_SHARE = 16;

  /** A shorter pause costs more than the events that it gathers would save. */
  private static final long MIN_PAUSE_NANOS = 20_000;

  private final long periodNanos;
  private final long windowNanos;
  private long windowStartNanos;
  private long events;
  private long conversationEvents;
  private boolean on;

  /** When the last poll returned, and whether it found anything. */
  private long polledNanos;

  private boolean found;

  /** With a period of 0 it never pauses. */
  Pacing(long periodNanos, long now) {
    this.periodNanos = periodNanos;
    windowNanos = Math.max(MIN_WINDOW_NANOS, MIN_PERIODS_PER_WINDOW * periodNanos);
    windowStartNanos = polledNanos = now;
  }

  /** A poll has returned, and its events follow. */
  void polled(long now) {
    polledNanos = now;
    found = false;
    long elapsed = now - windowStartNanos;
    if (elapsed >= windowNanos) {
      on =
          events * periodNanos / MIN_EVENTS_PER_PERIOD >= elapsed
              && conversationEvents * CONVERSATION_SHARE <= events;
      windowStartNanos = now;
      events = 0;
      conversationEvents = 0;
    }
  }

  /** Counts an event of a descriptor. Takes what it returned for that descriptor's last event. */
  public long count(long previousNanos) {
    found = true;
    events++;
    if (polledNanos - previousNanos < CONVERSATION_PERIODS * periodNanos) {
      conversationEvents++;
    }
    return polledNanos;
  }

  /** How long a loop that has run dry should wait before it polls again; often 0. */
  long pauseNanos(long now) {
    long left = on && found ? periodNanos - (now - polledNanos) : 0;
    return left < MIN_PAUSE_NANOS ? 0 : left;
  }
}
