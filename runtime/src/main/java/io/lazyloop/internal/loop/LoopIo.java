package io.lazyloop.internal.loop;

import io.lazyloop.internal.sync.Parker;

/**
 * A loop's poller and its batches. An event ends {@link #await} too, and is kept for {@link
 * #dispatch}. Only the loop's holder calls it, but for {@link #wake}.
 */
public interface LoopIo extends Parker {
  /** Queues on the loop whatever the kept events make runnable. */
  void dispatch(Loop loop);

  /** Carries out the work that slices have left, and queues their threads. */
  void flush(Loop loop);
}
