package io.lazyloop.events;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The waits of one event's handlers for other events. Those need slots too, so enough waiting
 * handlers would stop the application for good. Hence a waiting handler lends its application's
 * slot, and its type's slot as well if {@link WaitGraph} finds that the wait depends on one.
 *
 * <p>A <i>direct</i> wait is a call of a {@link CascadeFuture}. The handler lends, and takes its
 * slots back afterwards. An <i>indirect</i> wait, as through {@code CompletableFuture.allOf}, runs
 * none of the library's code. The application's timer finds it and lends on the handler's behalf,
 * and the handler then runs to its end without what it lent.
 */
final class HandlerWaits {
  /** A cascade grows while it is awaited, so a wait is looked at again, ever less often. */
  static final long FIRST_LOOK_NANOS = MILLISECONDS.toNanos(1);

  static final long LAST_LOOK_NANOS = MILLISECONDS.toNanos(64);

  private static final Set<Class<?>> SIGNALS =
      Set.of(CompletableFuture.class, CountDownLatch.class);

  private record Direct(Cascade cascade, boolean timed) {}

  private final Delivery handler;

  /** Written by the thread that waits. */
  private volatile @Nullable Direct direct;

  /** The unfinished cascades that the handlers posted, and the thread that posted each. */
  private volatile @Nullable Map<Cascade, Thread> posts;

  HandlerWaits(Delivery handler) {
    this.handler = handler;
  }

  /** Notes a cascade that the calling handler is about to post, and might wait for indirectly. */
  synchronized void posting(Cascade cascade) {
    Map<Cascade, Thread> known = posts;
    if (known == null) {
      known = new ConcurrentHashMap<>();
      posts = known;
    }
    handler.mayWait();
    cascade.application.waitWatcher.ensureRunning();
    known.put(cascade, Thread.currentThread());
  }

  void ended(Cascade cascade) {
    Map<Cascade, Thread> known = posts;
    if (known != null) {
      known.remove(cascade);
    }
  }

  /** Waits directly, until the latch opens or the time is up. */
  void await(Cascade cascade, CountDownLatch done, long nanos) throws InterruptedException {
    long start = System.nanoTime();
    handler.mayWait();
    direct = new Direct(cascade, nanos != Long.MAX_VALUE);
    try {
      long left = nanos;
      for (long pause = FIRST_LOOK_NANOS; left > 0; pause = Math.min(2 * pause, LAST_LOOK_NANOS)) {
        if (WaitGraph.isStuckBehind(handler, cascade)) {
          throw new IllegalStateException(
              "a handler of "
                  + handler.event.getClass().getName()
                  + " waits for an event of its own session, which cannot start before it ends");
        }
        var _ = lendFor(List.of(cascade));
        if (done.await(Math.min(pause, left), NANOSECONDS)) {
          return;
        }
        left = nanos - (System.nanoTime() - start);
      }
    } finally {
      direct = null;
      handler.reclaimSlots();
    }
  }

  /** Called by the application's timer. Returns whether a slot came free. */
  boolean lendIfWaitingIndirectly() {
    return direct == null && lendFor(awaited());
  }

  @SuppressWarnings("ReferenceEquality") // An application is equal only to itself.
  private boolean lendFor(List<Cascade> awaited) {
    if (awaited.isEmpty()) {
      return false;
    }
    boolean lendsType = false;
    boolean lendsApplication = awaited.getFirst().application == handler.session.application();
    for (EventQueue needed : WaitGraph.typesNeededBy(awaited)) {
      lendsType |= needed == handler.queue;
      lendsApplication |= handler.session.application().has(needed);
    }
    return lendsApplication && handler.lendSlots(lendsType);
  }

  /** The cascade that is awaited directly and without a timeout, if there is one. */
  @Nullable Cascade awaitedForGood() {
    Direct wait = direct;
    return wait == null || wait.timed ? null : wait.cascade;
  }

  /** The cascades that are awaited directly, or seem to be awaited indirectly. */
  List<Cascade> awaited() {
    Direct wait = direct;
    if (wait != null) {
      return List.of(wait.cascade);
    }
    Map<Cascade, Thread> known = posts;
    return known == null
        ? List.of()
        : known.entrySet().stream()
            .filter(post -> waitsForASignal(post.getValue()))
            .map(Map.Entry::getKey)
            .filter(cascade -> cascade.done.getNumberOfDependents() > 0)
            .toList();
  }

  /**
   * Whether the thread is parked on something that a future's callback could signal. A wait for
   * I/O, a lock or a permit is the handler's own work, which its slots are there to limit.
   */
  private static boolean waitsForASignal(Thread thread) {
    Object blocker = LockSupport.getBlocker(thread);
    return blocker instanceof Condition
        || (blocker != null && SIGNALS.contains(blocker.getClass().getNestHost()));
  }
}
