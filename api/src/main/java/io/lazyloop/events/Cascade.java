package io.lazyloop.events;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * An event and all those that it causes. Handlers' events are never refused, so what bounds them is
 * that the first event keeps its places until the last has been handled.
 */
final class Cascade {
  final CompletableFuture<Void> done = new CompletableFuture<>();

  /** The cascade that counts this whole one as one of its events. */
  private final @Nullable Cascade parent;

  private final Runnable onEnd;

  /** Raised by handlers that raise events, and lowered as each ends. Once zero it stays so. */
  private final AtomicInteger unfinished = new AtomicInteger(1);

  private final AtomicReference<@Nullable Throwable> firstFailure = new AtomicReference<>();

  Cascade(@Nullable Cascade parent, Runnable onEnd) {
    this.parent = parent;
    this.onEnd = onEnd;
  }

  /** Fails only for an offloaded handler that has outlived its cancelled event. */
  boolean tryJoin() {
    return unfinished.getAndUpdate(count -> count == 0 ? 0 : count + 1) > 0;
  }

  void fail(Throwable failure) {
    firstFailure.compareAndSet(null, failure);
  }

  /** Ends one event. It does not recurse, as handlers that post can nest cascades to any depth. */
  void leave() {
    for (Cascade ended = this;
        ended != null && ended.unfinished.decrementAndGet() == 0;
        ended = ended.parent) {
      ended.end();
    }
  }

  private void end() {
    onEnd.run();
    Throwable failure = firstFailure.get();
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
