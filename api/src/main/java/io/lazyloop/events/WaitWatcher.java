package io.lazyloop.events;

import java.util.Collection;

/** Looks for an application's handlers that wait indirectly, as {@link HandlerWaits} describes. */
final class WaitWatcher extends OnDemandTimer {
  private final Collection<EventQueue> queues;

  WaitWatcher(Collection<EventQueue> queues) {
    super("lazyloop-wait-watcher", HandlerWaits.FIRST_LOOK_NANOS);
    this.queues = queues;
  }

  @Override
  boolean hasWork() {
    return queues.stream().anyMatch(queue -> !queue.mayWait.isEmpty());
  }

  @Override
  long round(long lastPauseNanos) {
    boolean lent = false;
    for (EventQueue queue : queues) {
      for (Delivery handler : queue.mayWait) {
        lent |= handler.waits.lendIfWaitingIndirectly();
      }
    }
    return lent
        ? HandlerWaits.FIRST_LOOK_NANOS
        : Math.min(2 * lastPauseNanos, HandlerWaits.LAST_LOOK_NANOS);
  }
}
