package io.lazyloop.bridge;

import java.lang.foreign.MemorySegment;

/** The system calls under a kqueue poller. Each returns its result or the negated {@code errno}. */
interface KqueueCalls {
  int kqueue();

  /**
   * Applies changes and collects events.
   *
   * @param errno the caller's own room for the captured state of a downcall
   */
  int kevent(
      MemorySegment errno,
      int queue,
      MemorySegment changes,
      int changeCount,
      MemorySegment events,
      int eventCount,
      MemorySegment timeout);

  void close(int queue);
}
