package io.lazyloop.events;

import io.lazyloop.DroppableTask;
import io.lazyloop.LaneRejectedException;
import org.jspecify.annotations.Nullable;

/** One event on its way: first in its session's mailbox, then in its type's lane. */
record Delivery(
    Object event, Session session, EventQueue queue, Cascade cascade, boolean fromOutside)
    implements DroppableTask {
  /** Bound while handlers run, which is how their events are told from an outsider's. */
  private static final ScopedValue<Delivery> CURRENT = ScopedValue.newInstance();

  /** The cascade that the caller is handling, if it is one of this application's handlers. */
  @SuppressWarnings("ReferenceEquality") // An application is equal only to itself.
  static @Nullable Cascade currentIn(Application application) {
    return CURRENT.isBound() && CURRENT.get().session.application() == application
        ? CURRENT.get().cascade
        : null;
  }

  /** Lets code on another thread count as the calling handler. */
  static ScopedValue.Carrier carryCurrent() {
    return ScopedValue.where(CURRENT, CURRENT.get());
  }

  /** Hands a session's first event to its lane. If that is closed, fails it and tries the next. */
  static void start(@Nullable Delivery first) {
    for (Delivery delivery = first; delivery != null; ) {
      try {
        if (delivery.fromOutside) {
          delivery.queue.lane().execute(delivery);
        } else {
          delivery.queue.lane().followUp(delivery);
        }
        return;
      } catch (LaneRejectedException refusal) {
        delivery.cascade.fail(refusal);
        delivery.cascade.leave();
        delivery = delivery.session.mailbox.next();
      }
    }
  }

  static void report(Throwable failure) {
    Thread thread = Thread.currentThread();
    thread.getUncaughtExceptionHandler().uncaughtException(thread, failure);
  }

  @Override
  public void run() {
    try {
      ScopedValue.where(CURRENT, this).run(this::callHandlers);
    } finally {
      end();
    }
  }

  @Override
  public void dropped(LaneRejectedException why) {
    cascade.fail(why);
    end();
  }

  private void callHandlers() {
    for (Handler<Object> handler : queue.handlers()) {
      // The lanes stop one by one, and an event must not run after an earlier one was dropped. Nor
      // may a further handler start, since the one before it has used up the interrupt.
      if (session.application().isAborted()) {
        cascade.fail(session.closed());
        return;
      }
      try {
        handler.handle(event, session);
      } catch (Throwable failure) {
        cascade.fail(failure);
        tellOf(failure);
      }
    }
  }

  private void tellOf(Throwable failure) {
    try {
      session.application().onFailure.failed(failure, event, session);
    } catch (Throwable another) {
      report(another);
    }
  }

  /** Starts the session's next event first, as the future's callbacks run here and may be slow. */
  private void end() {
    start(session.mailbox.next());
    cascade.leave();
  }
}
