package io.lazyloop.events;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * An event and all those that it causes. Handlers' events are never refused, so what bounds them is
 * that the first event keeps its places until the last has been handled.
 */
final class Cascade implements CascadePart {
  final Application application;
  final CompletableFuture<Void> done = new CascadeFuture<>(this);

  /** The cascade of which this whole one is a part. */
  private final @Nullable Cascade parent;

  private final Consumer<Cascade> onEnd;

  // All written under this object's monitor.
  private final Set<CascadePart> unfinished = new HashSet<>(2);
  private boolean ended;
  private @Nullable Throwable firstFailure;

  Cascade(Application application, @Nullable Cascade parent, Consumer<Cascade> onEnd) {
    this.application = application;
    this.parent = parent;
    this.onEnd = onEnd;
  }

  /** Fails only for an offloaded handler that has outlived its cancelled event. */
  synchronized boolean tryJoin(CascadePart part) {
    return !ended && unfinished.add(part);
  }

  synchronized List<CascadePart> unfinished() {
    return List.copyOf(unfinished);
  }

  synchronized void fail(Throwable failure) {
    if (firstFailure == null) {
      firstFailure = failure;
    }
  }

  /** Ends one event. It does not recurse, as handlers that post can nest cascades to any depth. */
  void leave(Delivery delivery) {
    CascadePart part = delivery;
    for (Cascade whole = this; whole != null && whole.endsWithout(part); whole = whole.parent) {
      whole.end();
      part = whole;
    }
  }

  private synchronized boolean endsWithout(CascadePart part) {
    unfinished.remove(part);
    ended = unfinished.isEmpty();
    return ended;
  }

  private synchronized @Nullable Throwable firstFailure() {
    return firstFailure;
  }

  private void end() {
    onEnd.accept(this);
    Throwable failure = firstFailure();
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
