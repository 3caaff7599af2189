package io.lazyloop.internal.loop;

/** A loop's poller and its batches. Only the loop's holder calls it, but for {@link #wake}. */
public interface LoopIo {
  /** The timeout of a wait that only an event or a wake-up ends. */
  long FOREVER = Long.MAX_VALUE;

  /** Waits for events, and keeps them for {@link #dispatch}. */
  void collect(long timeoutNanos);

  /** Queues on the loop whatever the collected events make runnable. */
  void dispatch(Loop loop);

  /** Carries out the work that slices have left, and queues their threads. */
  void flush(Loop loop);

  /** Ends the current {@link #collect}, or else the next. Any thread may call it. */
  void wake();
}
