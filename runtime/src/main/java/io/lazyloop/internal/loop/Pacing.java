package io.lazyloop.internal.loop;

/**
 * Spaces out the polls of a loop at which small requests queue up, as a network card moderates its
 * interrupts. Polling the moment it runs dry, such a loop finds a handful of events each time, and
 * spends a tenth of its time on the calls and sleeps between them. Only its holder uses this.
 *
 * <p>Each window of time decides for the next. A window is <em>busy</em> if it had enough events to
 * fill a batch in every period, and hardly any from a peer that answers at once, whom each pause
 * would slow down.
 *
 * <pre>
 * from     to       when
 * unpaced  paced    busy windows in which events queued: several, or one just after pacing
 * paced    unpaced  a window that was not busy
 * paced    unpaced  enough windows: only without pauses can it tell whether events still queue
 * </pre>
 */
public final class Pacing {
  private static final long MIN_WINDOW_NANOS = 10_000_000;
  private static final int MIN_PERIODS_PER_WINDOW = 8;
  private static final int PACED_WINDOWS = 24;

  /** Fewer in a period would not pay for the sleep. */
  private static final int MIN_EVENTS_PER_PERIOD = 12;

  /** A loop whose polls find fewer keeps up, and answers far sooner than a pause would end. */
  private static final int QUEUE_EVENTS = 3;

  /** Requests queue if one in this many polls finds a queue. */
  private static final int QUEUE_SHARE = 6;

  /** They must do so for this many windows in a row, as one hiccup leaves a queue too. */
  private static final int QUEUE_WINDOWS = 3;

  /** A poll that found so many has little to gain, and may have left more behind. */
  private static final int FULL_BATCH = 56;

  /** Two events of one descriptor within this many periods are a conversation. */
  private static final int CONVERSATION_PERIODS = 4;

  /** Conversations may have one in this many events. */
  private static final int CONVERSATION_SHARE = 16;

  /** A shorter pause costs more than the events that it gathers would save. */
  private static final long MIN_PAUSE_NANOS = 20_000;

  private final long periodNanos;
  private final long windowNanos;
  private int queueWindowsNeeded = QUEUE_WINDOWS;
  private int pacedWindowsLeft;

  // The current window.
  private long windowStartNanos;
  private long events;
  private long conversationEvents;
  private long pollsWithEvents;
  private long pollsWithQueue;

  // The last poll.
  private long polledNanos;
  private int found;

  /** With a period of 0 it never pauses. */
  Pacing(long periodNanos, long now) {
    this.periodNanos = periodNanos;
    windowNanos = Math.max(MIN_WINDOW_NANOS, MIN_PERIODS_PER_WINDOW * periodNanos);
    windowStartNanos = polledNanos = now;
  }

  /** A poll has returned, and its events follow. */
  void polled(long now) {
    events += found;
    pollsWithEvents += Math.min(found, 1);
    pollsWithQueue += Math.min(found / QUEUE_EVENTS, 1);
    found = 0;
    polledNanos = now;
    if (now - windowStartNanos >= windowNanos) {
      endWindow(now);
    }
  }

  private void endWindow(long now) {
    boolean busy =
        events * periodNanos >= MIN_EVENTS_PER_PERIOD * (now - windowStartNanos)
            && conversationEvents * CONVERSATION_SHARE <= events;
    if (!busy || (pacedWindowsLeft == 0 && pollsWithQueue * QUEUE_SHARE < pollsWithEvents)) {
      pacedWindowsLeft = 0;
      queueWindowsNeeded = QUEUE_WINDOWS;
    } else if (pacedWindowsLeft > 0) {
      pacedWindowsLeft--;
    } else if (--queueWindowsNeeded == 0) {
      pacedWindowsLeft = PACED_WINDOWS;
      queueWindowsNeeded = 1;
    }
    windowStartNanos = now;
    events = conversationEvents = pollsWithEvents = pollsWithQueue = 0;
  }

  /** Counts an event of a descriptor. Takes what it returned for that descriptor's last event. */
  public long count(long previousNanos) {
    found++;
    if (polledNanos - previousNanos < CONVERSATION_PERIODS * periodNanos) {
      conversationEvents++;
    }
    return polledNanos;
  }

  /** How long a loop that has run dry should wait before it polls again; usually 0. */
  long pauseNanos(long now) {
    boolean gathers = pacedWindowsLeft > 0 && found > 0 && found < FULL_BATCH;
    long left = gathers ? periodNanos - (now - polledNanos) : 0;
    return left < MIN_PAUSE_NANOS ? 0 : left;
  }
}
