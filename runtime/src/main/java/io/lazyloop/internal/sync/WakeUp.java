package io.lazyloop.internal.sync;

/** A task that wakes a thread for an event or a timer, and knows since when that has waited. */
public interface WakeUp extends Runnable {
  /** For the carrier that is about to run it. */
  long takeReadyNanos(long now);
}
