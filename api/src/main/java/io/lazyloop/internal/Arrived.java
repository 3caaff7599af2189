package io.lazyloop.internal;

/** A task that has waited before it reaches its lane. The lane counts that wait as its own. */
public interface Arrived {
  /** When its wait began, by {@link System#nanoTime}. */
  long arrivalNanos();
}
