package io.lazyloop.events;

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
  final Mailbox<Delivery> mailbox = new Mailbox<>();
  private final Application application;
  private final Semaphore places;

  Session(Application application, int places) {
    super(application);
    this.application = application;
    this.places = new Semaphore(places, true);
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
    Cascade cause = joinHandlersCascade();
    if (cause != null) {
      deliver(new Delivery(event, this, queue, cause, false));
      return true;
    }
    checkOpen();
    if (!tryTake(places)) {
      return false;
    }
    if (!tryTake(queue.places())) {
      places.release();
      return false;
    }
    var _ = admit(event, queue);
    return true;
  }

  @Override
  public CompletableFuture<Void> post(Object event) throws InterruptedException {
    EventQueue queue = application.queueFor(event.getClass());
    Cascade cause = joinHandlersCascade();
    if (cause != null) {
      Cascade branch = new Cascade(cause, () -> {});
      deliver(new Delivery(event, this, queue, branch, false));
      return branch.done;
    }
    checkOpen();
    places.acquire();
    try {
      queue.places().acquire();
    } catch (InterruptedException e) {
      places.release();
      throw e;
    }
    return admit(event, queue);
  }

  /** Counts one more event in the calling handler's cascade. Null if the caller is an outsider. */
  private @Nullable Cascade joinHandlersCascade() {
    Cascade cascade = Delivery.currentIn(application);
    return cascade != null && !application.isAborted() && cascade.tryJoin() ? cascade : null;
  }

  /** The caller has both places. */
  private CompletableFuture<Void> admit(Object event, EventQueue queue) {
    if (!application.drain.tryEnter()) {
      release(queue);
      throw closed();
    }
    Cascade cascade =
        new Cascade(
            null,
            () -> {
              release(queue);
              application.drain.exit();
            });
    deliver(new Delivery(event, this, queue, cascade, true));
    return cascade.done;
  }

  private void release(EventQueue queue) {
    queue.places().release();
    places.release();
  }

  private void deliver(Delivery delivery) {
    if (mailbox.add(delivery)) {
      Delivery.start(mailbox.first());
    }
  }

  private void checkOpen() {
    if (application.drain.isClosed()) {
      throw closed();
    }
  }

  RejectedExecutionException closed() {
    return new RejectedExecutionException(application + " is closed");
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
