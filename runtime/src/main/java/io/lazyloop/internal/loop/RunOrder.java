package io.lazyloop.internal.loop;

import static io.lazyloop.internal.policy.Tuning.QUANTUM_NANOS;

import io.lazyloop.internal.jdk.NotInlined;
import io.lazyloop.internal.sync.RunQueue;
import org.jspecify.annotations.Nullable;

/**
 * A loop's runnable tasks, in three classes. Work that is under way goes first: a woken thread has
 * often been handed a lock or a pooled connection, which a newcomer would otherwise take. A class
 * that has been passed over for a quantum goes first for as long, so none starves.
 */
final class RunOrder {
  /** Threads that a green thread has woken. */
  final RunQueue woken;

  /** Events, timers, the children of green threads, and threads that yield. */
  final RunQueue ready;

  /** Threads that were started from outside the loops. */
  final RunQueue backlog;

  // Holder.
  private @Nullable RunQueue favoured;
  private boolean backlogWasFavoured;
  private long quantumStartNanos;

  RunOrder(int capacity) {
    woken = new RunQueue(capacity);
    ready = new RunQueue(capacity);
    backlog = new RunQueue(capacity);
  }

  RunQueue queueFor(GreenThread thread) {
    return switch (thread.origin) {
      case GreenThread.WOKEN -> woken;
      case GreenThread.OUTSIDE -> backlog;
      default -> ready;
    };
  }

  /** Holder. */
  @NotInlined
  @Nullable Runnable take(long now) {
    boolean anyWoken = !woken.isEmpty();
    boolean anyReady = !ready.isEmpty();
    boolean passesReady = anyWoken && anyReady;
    boolean passesBacklog = (anyWoken || anyReady) && !backlog.isEmpty();
    boolean quantumIsOver = now - quantumStartNanos > QUANTUM_NANOS;
    if (favoured != null) {
      if (quantumIsOver || favoured.isEmpty()) {
        favoured = null;
        quantumStartNanos = now;
      }
    } else if (!passesReady && !passesBacklog) {
      quantumStartNanos = now;
    } else if (quantumIsOver) {
      backlogWasFavoured = passesBacklog && !(passesReady && backlogWasFavoured);
      favoured = backlogWasFavoured ? backlog : ready;
      quantumStartNanos = now;
    }
    return (favoured != null ? favoured : anyWoken ? woken : anyReady ? ready : backlog).take();
  }

  /** Holder. A time at which the oldest task was already waiting, or {@code now}. */
  long waitingSinceNanos(long now) {
    long waited = Math.max(woken.waitedNanos(now), ready.waitedNanos(now));
    return now - Math.max(waited, backlog.waitedNanos(now));
  }

  /** Holder. Stolen tasks go on waiting, so that a thief shares them in turn. */
  void inheritWait(long sinceNanos) {
    woken.markWaiting(sinceNanos);
    ready.markWaiting(sinceNanos);
    backlog.markWaiting(sinceNanos);
  }

  /** Holder. */
  void refill() {
    woken.refill();
    ready.refill();
    backlog.refill();
  }

  /** Holder. */
  void clearTaken() {
    woken.clearTaken();
    ready.clearTaken();
    backlog.clearTaken();
  }

  /** Holder. Takes half of each class, as {@link RunQueue#stealFrom} does. */
  int stealFrom(RunOrder victim, boolean outright) {
    return woken.stealFrom(victim.woken, outright)
        + ready.stealFrom(victim.ready, outright)
        + backlog.stealFrom(victim.backlog, outright);
  }

  boolean isEmpty() {
    return woken.isEmpty() && ready.isEmpty() && backlog.isEmpty();
  }

  int size() {
    return woken.size() + ready.size() + backlog.size();
  }

  long depth() {
    return woken.depth() + ready.depth() + backlog.depth();
  }
}
