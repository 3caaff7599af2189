package io.lazyloop.internal.loop;

/** What the loops and carriers tell the watchdog. No method takes a lock. */
public interface Relief {
  /** A slice has ended that was known or expected to be long. */
  void longSliceEnded(long nanos);

  /** Has the watchdog look now. */
  void alert();

  /** The waker's side of the watchdog's sleep handshake. */
  void loopWoke();

  /** Counts a failure of the scheduler's own code, and has it reported. */
  void failed(Throwable failure);
}
