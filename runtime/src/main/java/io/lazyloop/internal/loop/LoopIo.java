package io.lazyloop.internal.loop;

import io.lazyloop.internal.sync.Parker;

/**
 * A loop's poller. An event ends {@link #await} too, and is kept for {@link #dispatch}. Only the
 * loop's holder calls it, but for {@link #wake}.
 */
public interface LoopIo extends Parker {
  /**
   * Queues on the loop whatever the kept events make runnable. Returns whether it has left none in
   * the kernel.
   *
   * @param sinceNanos a time before which none of them came
   */
  boolean dispatch(Loop loop, long sinceNanos);
}
