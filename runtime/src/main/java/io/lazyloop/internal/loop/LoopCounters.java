package io.lazyloop.internal.loop;

/** What a loop has done so far. Each counter has one writer; a reader may see it a moment late. */
public final class LoopCounters {
  /** Holder: polls, with or without waiting. */
  public long polls;

  /** Holder: tasks taken from other loops. */
  public long steals;

  /** Holder: timers that came due. */
  public long timersFired;

  /** Holder: events that the poller reported. */
  public long events;

  /** Watchdog: times that a spare carrier took over. */
  public long reliefs;
}
