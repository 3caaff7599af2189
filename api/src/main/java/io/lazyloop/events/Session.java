package io.lazyloop.events;

import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * One conversation, such as a connection. Its events, of whatever types, are handled in the order
 * in which they were raised, one at a time, and each handler sees all that the earlier ones wrote.
 * So the values of a session need no lock.
 */
public final class Session extends Context implements Raiser {
  /**
   * The event that is raised in a session as it {@linkplain ApplicationBuilder#sessionTimeout
   * expires}, if the application has a handler for this very class. The session still has its
   * values then, so the handler can release them.
   */
  public record Expired() {}

  /**
   * The first event of the mailbox, for {@link Cascade#neededEvents}. Written by whoever starts or
   * ends it.
   */
  volatile @Nullable Delivery current;

  private final Mailbox<Delivery> mailbox = new Mailbox<>();
  private final Application application;
  private final Semaphore places;

  /** Null for a session that never expires. */
  private final @Nullable Object key;

  // All written under the mailbox's monitor. With no uses left, the timeout starts again.
  private int uses;
  private long idleSinceNanos;
  private boolean expired;

  Session(Application application, @Nullable Object key) {
    super(application);
    this.application = application;
    this.key = key;
    places = new Semaphore(application.pendingPerSession, true);
    idleSinceNanos = key == null ? 0 : System.nanoTime();
  }

  /** {@return the key, if this session came from {@link Application#session}} */
  public Optional<Object> key() {
    return Optional.ofNullable(key);
  }

  /** {@return the application that this session belongs to} */
  public Application application() {
    return application;
  }

  /** {@return the system that its application belongs to} */
  public EventSystem system() {
    return application.system();
  }

  @Override
  public void raise(Object event) {
    if (!tryRaise(event)) {
      String full = places.availablePermits() == 0 ? "its session" : "its queue";
      throw new RejectedExecutionException(
          "%s has no room for %s: %s is full"
              .formatted(application, event.getClass().getName(), full));
    }
  }

  @Override
  public boolean tryRaise(Object event) {
    EventQueue queue = application.queueFor(event.getClass());
    Delivery cause = callingHandler();
    if (cause != null && tryDeliver(event, queue, cause.cascade, cause.generation + 1)) {
      application.deadlockWatch.watch(cause);
      return true;
    }
    beginOutsideUse();
    try {
      boolean hasRoom = tryTakePlaces(queue);
      if (hasRoom) {
        var _ = admit(event, queue, null);
      }
      return hasRoom;
    } finally {
      tryUse(-1);
    }
  }

  @Override
  public CompletableFuture<Void> post(Object event) throws InterruptedException {
    EventQueue queue = application.queueFor(event.getClass());
    Delivery cause = callingHandler();
    Cascade inside = cause == null ? null : tryPostInside(event, queue, cause);
    if (inside != null) {
      return inside.done;
    }
    beginOutsideUse();
    try {
      // A callback must not wait for room, because its own chain may hold the last place.
      Delivery poster = Cascade.posterOfCallback(application);
      if (poster != null && tryTakePlaces(queue)) {
        return admit(event, queue, poster);
      }
      inside = poster == null ? null : tryPostInside(event, queue, poster);
      if (inside != null) {
        return inside.done;
      }
      places.acquire();
      try {
        queue.places().acquire();
      } catch (InterruptedException e) {
        places.release();
        throw e;
      }
      return admit(event, queue, poster);
    } finally {
      tryUse(-1);
    }
  }

  /** Adds to a handler's cascade, which takes no place. Returns null if that has ended. */
  private @Nullable Cascade tryPostInside(Object event, EventQueue queue, Delivery handler) {
    Set<Cascade> posts = application.deadlockWatch.watch(handler).posts;
    Cascade branch = handler.cascade.tryBranch(handler, posts::remove);
    if (branch != null) {
      posts.add(branch);
      var _ = tryDeliver(event, queue, branch, handler.generation + 1);
    }
    return branch;
  }

  private boolean tryTakePlaces(EventQueue queue) {
    if (!tryTake(places)) {
      return false;
    }
    boolean taken = tryTake(queue.places());
    if (!taken) {
      places.release();
    }
    return taken;
  }

  /** The event whose handler is calling. Null if the caller counts as an outsider. */
  private @Nullable Delivery callingHandler() {
    return application.isAborted() ? null : Delivery.currentIn(application);
  }

  /** The caller has both places. The poster is the handler, if any, that may wait for it. */
  private CompletableFuture<Void> admit(Object event, EventQueue queue, @Nullable Delivery poster) {
    if (!application.drain.tryEnter()) {
      release(queue);
      throw application.closed();
    }
    Set<Cascade> posts = poster == null ? null : application.deadlockWatch.watch(poster).posts;
    Cascade cascade =
        new Cascade(
            null,
            poster,
            ended -> {
              if (posts != null) {
                posts.remove(ended);
              }
              release(queue);
              application.drain.exit();
            });
    if (posts != null) {
      posts.add(cascade);
    }
    var _ = tryDeliver(event, queue, cascade, 0);
    return cascade.done;
  }

  private void release(EventQueue queue) {
    queue.places().release();
    places.release();
  }

  /** Fails only if the cascade has ended, which a new one has not. */
  private boolean tryDeliver(Object event, EventQueue queue, Cascade cascade, long generation) {
    Delivery delivery = new Delivery(event, this, queue, cascade, generation);
    if (!cascade.tryJoin(delivery)) {
      return false;
    }
    tryUse(1);
    if (mailbox.add(delivery)) {
      Delivery.start(mailbox.first());
    }
    return true;
  }

  /** Ends the current event, and returns the one that the caller must start, if any. */
  @Nullable Delivery next() {
    current = null;
    tryUse(-1);
    return mailbox.next();
  }

  /** Keeps the session from expiring while the caller looks or waits for room. */
  private void beginOutsideUse() {
    if (application.drain.isClosed()) {
      throw application.closed();
    }
    if (!tryUse(1)) {
      throw new RejectedExecutionException(this + " has expired; look its key up again");
    }
  }

  /** Counts uses in or out, and returns false once the session has expired, which is for good. */
  boolean tryUse(int change) {
    if (key == null) {
      return true;
    }
    synchronized (mailbox) {
      uses += change;
      idleSinceNanos = uses == 0 ? System.nanoTime() : idleSinceNanos;
      return !expired;
    }
  }

  /** Returns true once, if the session has been unused for this long. */
  boolean tryExpire(long timeoutNanos) {
    synchronized (mailbox) {
      boolean due = !expired && uses == 0 && System.nanoTime() - idleSinceNanos >= timeoutNanos;
      expired |= due;
      return due;
    }
  }

  /** The event needs no place, since it must not be lost and there is one for each session. */
  void announceExpiry() {
    EventQueue queue = application.exactQueueFor(Expired.class);
    if (queue != null && application.drain.tryEnter()) {
      Cascade cascade = new Cascade(null, null, _ -> application.drain.exit());
      var _ = tryDeliver(new Expired(), queue, cascade, 0);
    }
  }

  /** Takes a place unless others wait for one, whom {@code tryAcquire} alone would overtake. */
  private static boolean tryTake(Semaphore places) {
    return !places.hasQueuedThreads() && places.tryAcquire();
  }

  @Override
  public String toString() {
    return "a session of " + application;
  }
}
