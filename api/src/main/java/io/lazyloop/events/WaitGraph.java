package io.lazyloop.events;

import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One walk through what a wait depends on. A cascade waits for its events; an event for the one
 * that its session is handling, and for a slot of its type; and a handler for the cascades that it
 * awaits. The walk stops nothing, so it can miss a dependency that is just forming. The next one
 * finds it, since a deadlock does not go away.
 */
final class WaitGraph {
  private final Set<Cascade> seen = new HashSet<>();
  private final Queue<CascadePart> toVisit = new ArrayDeque<>();
  private final Set<EventQueue> types = new HashSet<>();

  private WaitGraph() {}

  /** Whether the cascade cannot end while this handler occupies its session. */
  @SuppressWarnings("ReferenceEquality") // A session is equal only to itself.
  static boolean isStuckBehind(Delivery handler, Cascade cascade) {
    WaitGraph walk = new WaitGraph();
    walk.follow(cascade);
    for (Delivery event; (event = walk.nextEvent()) != null; ) {
      Delivery ahead = event.session.current;
      Cascade awaited = ahead == null ? null : ahead.waits.awaitedForGood();
      // This is read last: an event that is unhandled now was not before the one found above.
      if (event.isHandled()) {
        continue;
      }
      if (event.session == handler.session) {
        return !handler.isHandled();
      }
      if (awaited != null) {
        walk.follow(awaited);
      }
    }
    return false;
  }

  /** The types of which a slot may have to come free before the cascades can end. */
  static Set<EventQueue> typesNeededBy(List<Cascade> cascades) {
    WaitGraph walk = new WaitGraph();
    cascades.forEach(walk::follow);
    Set<Session> sessions = new HashSet<>();
    for (Delivery event; (event = walk.nextEvent()) != null; ) {
      walk.followSlotOf(event);
      Delivery ahead = event.session.current;
      if (ahead != null && sessions.add(event.session)) {
        walk.followSlotOf(ahead);
        ahead.waits.awaited().forEach(walk::follow);
      }
    }
    return walk.types;
  }

  private void followSlotOf(Delivery event) {
    if (!types.contains(event.queue) && event.needsSlot()) {
      types.add(event.queue);
      for (Delivery holder : event.queue.mayWait) {
        if (!holder.needsSlot()) {
          holder.waits.awaited().forEach(this::follow);
        }
      }
    }
  }

  private void follow(Cascade cascade) {
    if (seen.add(cascade)) {
      toVisit.addAll(cascade.unfinished());
    }
  }

  private @Nullable Delivery nextEvent() {
    for (CascadePart part; (part = toVisit.poll()) != null; ) {
      switch (part) {
        case Delivery event -> {
          return event;
        }
        case Cascade branch -> follow(branch);
      }
    }
    return null;
  }
}
