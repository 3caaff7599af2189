package io.lazyloop.events;

import io.lazyloop.LaneRejectedException;
import io.lazyloop.OffloadPool;
import io.lazyloop.internal.Task;
import io.lazyloop.internal.Uncaught;
import io.lazyloop.internal.lane.Job;
import org.jspecify.annotations.Nullable;

/** One event on its way: first in its session's mailbox, then in its type's lane. */
final class Delivery implements Task, CascadePart {
  /** Bound while handlers run, which is how their events are told from an outsider's. */
  private static final ScopedValue<Delivery> CURRENT = ScopedValue.newInstance();

  /** A longer chain of events is not about to leave, and must not keep outsiders out for ever. */
  private static final int GENERATIONS_THAT_GO_FIRST = 64;

  final Object event;
  final Session session;
  final EventQueue queue;
  final Cascade cascade;
  final Job job;

  /** How many events lead up to this one; 0 for one from outside. */
  final long generation;

  // All written by the thread that runs the handlers, or that drops the event.
  volatile @Nullable Thread thread;
  volatile @Nullable Cascade awaitedForGood;
  volatile boolean handled;

  /** The pool that its handler waits for or runs in. Written by the thread that calls the pool. */
  volatile @Nullable OffloadPool pool;

  /** Made by the handler as it first raises an event. */
  volatile DeadlockWatch.@Nullable Suspect suspect;

  @SuppressWarnings("NullAway") // The job only keeps the reference.
  Delivery(Object event, Session session, EventQueue queue, Cascade cascade, long generation) {
    this.event = event;
    this.session = session;
    this.queue = queue;
    this.cascade = cascade;
    this.generation = generation;
    job = queue.gate().newJob(this, generation > 0 && generation <= GENERATIONS_THAT_GO_FIRST);
  }

  /** The event that the caller is handling, in whichever application. */
  static @Nullable Delivery current() {
    return CURRENT.isBound() ? CURRENT.get() : null;
  }

  /** The event that the caller is handling, if it is one of this application's handlers. */
  static @Nullable Delivery currentIn(Application application) {
    Delivery current = current();
    return current != null && current.session.application().equals(application) ? current : null;
  }

  /** Runs a handler on the calling thread, which may be a pool's, as this event's. */
  <T> T callAsHandler(ScopedValue.CallableOp<T, Exception> handler) throws Exception {
    thread = Thread.currentThread();
    return ScopedValue.where(CURRENT, this).call(handler);
  }

  /** Hands a session's first event to its lane. If that is closed, fails it and tries the next. */
  static void start(@Nullable Delivery first) {
    for (Delivery delivery = first; delivery != null; ) {
      try {
        delivery.session.current = delivery;
        delivery.queue.gate().execute(delivery.job);
        return;
      } catch (LaneRejectedException refusal) {
        Delivery refused = delivery;
        refused.cascade.fail(refusal);
        delivery = refused.leaveSession();
        refused.leaveCascade();
      }
    }
  }

  @Override
  public Outcome execute() {
    Outcome outcome = Outcome.COMPLETED;
    for (Handler<Object> handler : queue.handlers()) {
      Thread.interrupted(); // An earlier handler's interrupt is not for this one.
      // The lanes stop one by one, and an event must not run after an earlier one was dropped. Nor
      // may a further handler start, since the interrupt is used up.
      if (session.application().isAborted()) {
        cascade.fail(session.application().closed());
        return Outcome.FAILED;
      }
      try {
        callAsHandler(
            () -> {
              handler.handle(event, session);
              return this;
            });
      } catch (Throwable failure) {
        outcome = Outcome.FAILED;
        tellOf(failure);
      }
    }
    return outcome;
  }

  private void tellOf(Throwable thrown) {
    DeadlockWatch.Suspect watched = suspect;
    Throwable failure = watched == null ? thrown : watched.explain(thrown);
    cascade.fail(failure);
    try {
      callAsHandler(
          () -> {
            session.application().onFailure.failed(failure, event, session);
            return this;
          });
    } catch (Throwable another) {
      Uncaught.report(another);
    }
  }

  @Override
  public boolean hasResult() {
    return true;
  }

  /** Starts the session's next event first, as the future's callbacks run here and may be slow. */
  @Override
  public void deliver() {
    start(leaveSession());
    leaveCascade();
  }

  @Override
  public void drop(Throwable why) {
    cascade.fail(why);
    deliver();
  }

  /** Returns the session's next event, if the caller must start one. */
  private @Nullable Delivery leaveSession() {
    handled = true;
    return session.next();
  }

  private void leaveCascade() {
    cascade.leave(this);
    session.application().retireIfDrained();
  }

  @Override
  public String toString() {
    return "a handler of " + event.getClass().getName();
  }
}
