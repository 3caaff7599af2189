package io.lazyloop.events;

import java.util.Optional;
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
   * The first event of the mailbox, for {@link WaitGraph}. Written by whoever starts or ends it.
   */
  volatile @Nullable Delivery current;

  private final Mailbox<Delivery> mailbox = new Mailbox<>();
  private final Application application;
  private final Semaphore places;

  // Both null for a session without a key, which never expires.
  private final @Nullable Object key;
  private final @Nullable SessionUse use;

  Session(Application application, @Nullable Object key) {
    super(application);
    this.application = application;
    this.key = key;
    places = new Semaphore(application.pendingPerSession, true);
    use = key == null ? null : new SessionUse();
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
          application
              + " has no room for "
              + event.getClass().getName()
              + ": "
              + full
              + " is full");
    }
  }

  @Override
  public boolean tryRaise(Object event) {
    EventQueue queue = application.queueFor(event.getClass());
    Delivery cause = callingHandler();
    if (cause != null && tryDeliver(event, queue, cause.cascade)) {
      return true;
    }
    beginOutsideUse();
    try {
      if (!tryTake(places)) {
        return false;
      }
      if (!tryTake(queue.places)) {
        places.release();
        return false;
      }
      var _ = admit(event, queue);
      return true;
    } finally {
      endUse();
    }
  }

  @Override
  public CompletableFuture<Void> post(Object event) throws InterruptedException {
    EventQueue queue = application.queueFor(event.getClass());
    Delivery cause = callingHandler();
    Cascade branch = cause == null ? null : tryBranchFrom(cause);
    if (branch != null) {
      var _ = tryDeliver(event, queue, branch);
      return branch.done;
    }
    beginOutsideUse();
    try {
      places.acquire();
      try {
        queue.places.acquire();
      } catch (InterruptedException e) {
        places.release();
        throw e;
      }
      return admit(event, queue);
    } finally {
      endUse();
    }
  }

  /** The event whose handler is calling. Null if the caller counts as an outsider. */
  private @Nullable Delivery callingHandler() {
    return application.isAborted() ? null : Delivery.currentIn(application);
  }

  @SuppressWarnings("ReferenceEquality") // A session is equal only to itself.
  private @Nullable Cascade tryBranchFrom(Delivery cause) {
    Cascade branch = new Cascade(application, cause.cascade, cause.waits::ended);
    if (cause.session != this) { // No slot would help a wait for the handler's own session.
      cause.waits.posting(branch);
    }
    return cause.cascade.tryJoin(branch) ? branch : null;
  }

  /** The caller has both places. */
  private CompletableFuture<Void> admit(Object event, EventQueue queue) {
    if (!application.drain.tryEnter()) {
      release(queue);
      throw application.closed();
    }
    Cascade cascade =
        new Cascade(
            application,
            null,
            _ -> {
              release(queue);
              application.drain.exit();
            });
    var _ = tryDeliver(event, queue, cascade);
    return cascade.done;
  }

  private void release(EventQueue queue) {
    queue.places.release();
    places.release();
  }

  /** Fails only if the cascade has ended, which a new one has not. */
  private boolean tryDeliver(Object event, EventQueue queue, Cascade cascade) {
    Delivery delivery = new Delivery(event, this, queue, cascade);
    if (!cascade.tryJoin(delivery)) {
      return false;
    }
    if (use != null) {
      use.begin();
    }
    if (mailbox.add(delivery)) {
      Delivery.start(mailbox.first());
    }
    return true;
  }

  /** Ends the current event, and returns the one that the caller must start, if any. */
  @Nullable Delivery next() {
    current = null;
    endUse();
    return mailbox.next();
  }

  /** Keeps the session from expiring while the caller looks or waits for room. */
  private void beginOutsideUse() {
    if (application.drain.isClosed()) {
      throw application.closed();
    }
    if (use != null && !use.tryBegin()) {
      throw new RejectedExecutionException(this + " has expired; look its key up again");
    }
  }

  private void endUse() {
    if (use != null) {
      use.end();
    }
  }

  boolean tryTouch() {
    return use == null || use.tryTouch();
  }

  boolean tryExpire(long timeoutNanos) {
    return use != null && use.tryExpire(timeoutNanos);
  }

  /** The event needs no place, since it must not be lost and there is one for each session. */
  void announceExpiry() {
    EventQueue queue = application.exactQueueFor(Expired.class);
    if (queue != null && application.drain.tryEnter()) {
      Cascade cascade = new Cascade(application, null, _ -> application.drain.exit());
      var _ = tryDeliver(new Expired(), queue, cascade);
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
