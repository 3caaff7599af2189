package io.lazyloop.events;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.lazyloop.OffloadPool;
import io.lazyloop.internal.Alarm;
import io.lazyloop.internal.Threads;
import io.lazyloop.internal.Uncaught;
import io.lazyloop.internal.lane.Job;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Ends the waits that the library is not told of, such as those for {@code allOf} or a latch. It
 * cannot know what such a wait is for, so it lends no slot. It acts only once a handler has waited
 * for ten seconds, without a timeout, while an event that it caused can start only after a handler
 * that is waiting likewise. It then takes one step a second, for as long as the wait goes on:
 *
 * <pre>
 * 1. the futures of the handler's posts fail
 * 2. the handler is interrupted
 * 3. its own event's future fails, and the deadlock goes to the uncaught-exception handler
 * </pre>
 *
 * <p>It also ends the waits of offloaded handlers that have filled their pool, since a waiting
 * handler can lend its slots but not its worker.
 */
final class DeadlockWatch {
  private static final long LOOK_NANOS = SECONDS.toNanos(1);
  private static final int PATIENCE_LOOKS = 10;

  /** A handler that has raised an event. The watch writes the fields, under its monitor. */
  static final class Suspect {
    /** The unfinished cascades of its posts. The poster adds each, which later removes itself. */
    final Set<Cascade> posts = ConcurrentHashMap.newKeySet();

    private @Nullable Object blocker;
    private int looks;
    private int steps;
    private volatile @Nullable Throwable interruptedFor;

    /** What a handler throws on the watch's interrupt does not name the cause. */
    Throwable explain(Throwable thrown) {
      Throwable deadlock = interruptedFor;
      return deadlock == null ? thrown : new IllegalStateException(deadlock.getMessage(), thrown);
    }
  }

  final Alarm alarm = new Alarm(this::look);
  private final Collection<EventQueue> queues;

  /** What each offloaded handler that needed its own pool awaited at the last look. */
  private Map<Delivery, Cascade> neededOwnPool = Map.of();

  DeadlockWatch(Collection<EventQueue> queues) {
    this.queues = queues;
  }

  /** Notes that a handler is raising an event. */
  Suspect watch(Delivery handler) {
    Suspect suspect = handler.suspect;
    if (suspect == null) {
      suspect = new Suspect();
      handler.suspect = suspect;
      alarm.ensureSet(LOOK_NANOS);
    }
    return suspect;
  }

  private synchronized long look() {
    List<Delivery> running =
        queues.stream()
            .flatMap(queue -> queue.gate().lane().runningTasks().stream())
            .filter(Delivery.class::isInstance)
            .map(Delivery.class::cast)
            .toList();
    List<Delivery> suspects = running.stream().filter(event -> event.suspect != null).toList();
    List<Delivery> overdue = suspects.stream().filter(DeadlockWatch::hasWaitedTooLong).toList();
    Set<Job> stalled = stalledBy(overdue, running);
    for (Delivery handler : overdue) {
      causedBy(handler)
          .filter(event -> isHeldUp(event, stalled))
          .findAny()
          .ifPresent(event -> takeStep(handler, event));
    }
    freeFilledPools(suspects);
    return suspects.isEmpty() ? Alarm.NEVER : LOOK_NANOS;
  }

  /** A wait counts from its second look, as one look may find a worker under two handlers. */
  private void freeFilledPools(List<Delivery> suspects) {
    Map<Delivery, Cascade> before = neededOwnPool;
    neededOwnPool = new HashMap<>();
    Map<OffloadPool, List<Cascade>> stuck = new HashMap<>();
    for (Delivery handler : suspects) {
      OffloadPool pool = handler.pool;
      Cascade awaited = handler.awaitedForGood;
      if (pool != null && awaited != null && needs(awaited, pool)) {
        neededOwnPool.put(handler, awaited);
        if (awaited.equals(before.get(handler))) {
          stuck.computeIfAbsent(pool, _ -> new ArrayList<>()).add(awaited);
        }
      }
    }
    stuck.forEach(
        (pool, awaited) -> {
          if (awaited.size() >= pool.stats().workers()) {
            String why = "deadlock: every worker of " + pool + " waits for an event that needs one";
            awaited.forEach(cascade -> fail(cascade, new IllegalStateException(why)));
          }
        });
  }

  private static boolean needs(Cascade awaited, OffloadPool pool) {
    return awaited.neededEvents().stream()
        .anyMatch(event -> pool.equals(requireNonNullElse(event.session.current, event).pool));
  }

  /** What a callback of the handler's post has posted in turn is a cascade of its own. */
  private static Stream<Delivery> causedBy(Delivery handler) {
    return Stream.concat(
        handler.cascade.neededEvents().stream()
            .filter(event -> event.generation > handler.generation),
        requireNonNull(handler.suspect).posts.stream()
            .flatMap(post -> post.neededEvents().stream()));
  }

  /** The overdue handlers, and all whose {@code get} or {@code join} they hold up in turn. */
  private static Set<Job> stalledBy(List<Delivery> overdue, List<Delivery> running) {
    Set<Job> stalled = new HashSet<>();
    for (List<Delivery> found = overdue; !found.isEmpty(); ) {
      found.forEach(handler -> stalled.add(handler.job));
      found = running.stream().filter(handler -> isNewlyHeldUp(handler, stalled)).toList();
    }
    return stalled;
  }

  private static boolean isNewlyHeldUp(Delivery handler, Set<Job> stalled) {
    Cascade awaited = handler.awaitedForGood;
    return awaited != null
        && !stalled.contains(handler.job)
        && awaited.neededEvents().stream().anyMatch(event -> isHeldUp(event, stalled));
  }

  private static boolean hasWaitedTooLong(Delivery handler) {
    Suspect suspect = requireNonNull(handler.suspect);
    // A stage that outlasts its own cascade depends on another future, as that of thenCombine does.
    Cascade awaited = handler.awaitedForGood;
    boolean outlasted = awaited != null && awaited.hasEnded();
    Object blocker = outlasted ? awaited : awaitedSignal(requireNonNull(handler.thread));
    boolean same = blocker != null && blocker.equals(suspect.blocker);
    suspect.blocker = blocker;
    suspect.looks = same ? suspect.looks + 1 : 0;
    suspect.steps = same ? suspect.steps : 0;
    return suspect.looks >= PATIENCE_LOOKS;
  }

  /** Stands for a thread's untimed wait for another. It is null for I/O, a lane or a pool. */
  private static @Nullable Object awaitedSignal(Thread thread) {
    if (thread.getState() != Thread.State.WAITING) {
      return null;
    }
    Object blocker = LockSupport.getBlocker(thread);
    if (blocker != null) {
      return blocker.getClass().getName().startsWith("java.util.concurrent.") ? blocker : null;
    }
    List<StackTraceElement> stack = List.of(thread.getStackTrace());
    return !stack.isEmpty() && stack.getFirst().getMethodName().startsWith("wait") ? stack : null;
  }

  /** Whether stalled handlers have the event's session, or all of a kind of slot that it needs. */
  private static boolean isHeldUp(Delivery event, Set<Job> stalled) {
    Delivery next = requireNonNullElse(event.session.current, event);
    return next.thread == null
        ? next.queue.gate().lane().isFilledBy(stalled)
        : !next.equals(event) && stalled.contains(next.job);
  }

  private static void takeStep(Delivery handler, Delivery stuck) {
    Suspect suspect = requireNonNull(handler.suspect);
    var deadlock =
        new IllegalStateException(
            ("deadlock: %s has waited %d s without a timeout, and the %s that it caused cannot"
                    + " start, as waiting handlers hold its session or the slots that it needs")
                .formatted(handler, PATIENCE_LOOKS, stuck.event.getClass().getName()));
    switch (++suspect.steps) {
      case 1 -> suspect.posts.forEach(post -> fail(post, deadlock));
      case 2 -> {
        suspect.interruptedFor = deadlock;
        handler.job.cancel(true);
      }
      case 3 -> {
        fail(handler.cascade, deadlock);
        Uncaught.report(deadlock);
      }
      default -> {}
    }
  }

  /** Each future's callbacks get a thread, since they may block. */
  private static void fail(Cascade cascade, Throwable deadlock) {
    Threads.start("deadlock", () -> cascade.done.completeExceptionally(deadlock));
  }
}
