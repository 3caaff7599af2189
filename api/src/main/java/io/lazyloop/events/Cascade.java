package io.lazyloop.events;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * An event and all those that it causes. Handlers' events are never refused, so what bounds them is
 * that the first event keeps its places until the last has been handled.
 */
final class Cascade implements CascadePart {
  /** Deeper cascades lie side by side, so that an endless chain of posts takes bounded memory. */
  private static final int MAX_DEPTH = 1024;

  /** Bound while the callbacks of a handler's post run, which they do inside its cascade. */
  private static final ScopedValue<Delivery> POSTER = ScopedValue.newInstance();

  final CompletableFuture<Void> done = new CascadeFuture<>(this);

  /** The cascade of which this whole one is a part. */
  private final @Nullable Cascade parent;

  /**
   * The handler that posted the first event, itself or through callbacks. Whoever ends the cascade
   * clears it, or each link of a chain would keep the one before.
   */
  private @Nullable Delivery poster;

  private final int depth;
  private final Consumer<Cascade> onEnd;

  // All written under this object's monitor.
  private final Set<CascadePart> unfinished = new HashSet<>(2);
  private boolean ended;
  private volatile @Nullable Throwable firstFailure;

  Cascade(@Nullable Cascade parent, @Nullable Delivery poster, Consumer<Cascade> onEnd) {
    this.parent = parent;
    this.poster = poster;
    this.onEnd = onEnd;
    depth = parent == null ? 0 : parent.depth + 1;
  }

  /** The handler, of this application, whose post's callback is calling. */
  static @Nullable Delivery posterOfCallback(Application application) {
    Delivery poster = POSTER.isBound() ? POSTER.get() : null;
    return poster != null && poster.session.application().equals(application) ? poster : null;
  }

  /** Begins the cascade of a handler's post. Returns null as {@link #tryJoin} fails. */
  @Nullable Cascade tryBranch(Delivery handler, Consumer<Cascade> onEnd) {
    Cascade whole = depth < MAX_DEPTH ? this : requireNonNull(parent);
    Cascade branch = new Cascade(whole, handler, onEnd);
    return whole.tryJoin(branch) ? branch : null;
  }

  /** Fails only for an offloaded handler that has outlived its cancelled event. */
  synchronized boolean tryJoin(CascadePart part) {
    return !ended && unfinished.add(part);
  }

  synchronized boolean hasEnded() {
    return ended;
  }

  synchronized void fail(Throwable failure) {
    if (firstFailure == null) {
      firstFailure = failure;
    }
  }

  /** Ends one event, and each cascade of which it was the last. */
  void leave(Delivery delivery) {
    CascadePart part = delivery;
    for (Cascade whole = this; whole != null && whole.endsWithout(part); whole = whole.parent) {
      whole.end();
      part = whole;
    }
  }

  /**
   * The events that must be handled before this can end: its own, and those for which a handler
   * ahead of one of them waits without a timeout. The walk stops nothing, so it can miss a
   * dependency that is just forming. The next one finds it, since a deadlock does not go away.
   */
  List<Delivery> neededEvents() {
    List<Delivery> events = new ArrayList<>();
    Set<Cascade> seen = new HashSet<>();
    Queue<CascadePart> toVisit = new ArrayDeque<>(List.of(this));
    for (CascadePart part; (part = toVisit.poll()) != null; ) {
      if (part instanceof Cascade branch && seen.add(branch)) {
        branch.copyPartsTo(toVisit);
      } else if (part instanceof Delivery event) {
        Delivery ahead = event.session.current;
        Cascade awaited = ahead == null ? null : ahead.awaitedForGood;
        // This is read last: an event that is unhandled now was not before the one found above.
        if (!event.handled) {
          events.add(event);
          Optional.ofNullable(awaited).ifPresent(toVisit::add);
        }
      }
    }
    return events;
  }

  private synchronized void copyPartsTo(Queue<CascadePart> copy) {
    copy.addAll(unfinished);
  }

  private synchronized boolean endsWithout(CascadePart part) {
    unfinished.remove(part);
    ended = unfinished.isEmpty();
    return ended;
  }

  private void end() {
    onEnd.accept(this);
    Delivery handler = poster;
    poster = null;
    if (handler == null) {
      complete();
    } else {
      ScopedValue.where(POSTER, handler).run(this::complete);
    }
  }

  private void complete() {
    Throwable failure = firstFailure;
    if (failure == null) {
      done.complete(null);
      return;
    }
    if (parent != null) {
      parent.fail(failure);
    }
    done.completeExceptionally(failure);
  }
}
