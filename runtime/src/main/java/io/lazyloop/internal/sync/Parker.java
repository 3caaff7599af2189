package io.lazyloop.internal.sync;

/** Puts one platform thread to sleep until another wakes it. */
public interface Parker {
  /** The timeout of a sleep that only a wake-up or an event ends. */
  long FOREVER = Long.MAX_VALUE;

  /** Sleeps, and may return early for no reason. With a timeout of 0 it does not sleep. */
  void await(long timeoutNanos);

  /** Ends the current sleep, or else the next. Any thread may call it. */
  void wake();
}
