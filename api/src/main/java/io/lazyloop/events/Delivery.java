package io.lazyloop.events;

import static java.util.Objects.requireNonNull;

import io.lazyloop.DroppableTask;
import io.lazyloop.LaneRejectedException;
import io.lazyloop.internal.Uncaught;
import io.lazyloop.internal.entrance.RunningTask;
import org.jspecify.annotations.Nullable;

/** One event on its way: first in its session's mailbox, then in its type's lane. */
final class Delivery implements DroppableTask, CascadePart {
  /** Bound while handlers run, which is how their events are told from an outsider's. */
  private static final ScopedValue<Delivery> CURRENT = ScopedValue.newInstance();

  final Object event;
  final Session session;
  final EventQueue queue;
  final Cascade cascade;
  final HandlerWaits waits = new HandlerWaits(this);

  // Both written by the thread that runs or drops the event.
  private volatile @Nullable RunningTask task;
  private volatile boolean handled;

  /** Set by a handler, before the event joins its queue's {@code mayWait}. */
  private volatile boolean mayWait;

  Delivery(Object event, Session session, EventQueue queue, Cascade cascade) {
    this.event = event;
    this.session = session;
    this.queue = queue;
    this.cascade = cascade;
  }

  /** The event that the caller is handling, in whichever application. */
  static @Nullable Delivery current() {
    return CURRENT.isBound() ? CURRENT.get() : null;
  }

  /** The event that the caller is handling, if it is one of this application's handlers. */
  @SuppressWarnings("ReferenceEquality") // An application is equal only to itself.
  static @Nullable Delivery currentIn(Application application) {
    Delivery current = current();
    return current != null && current.session.application() == application ? current : null;
  }

  /** Lets code on another thread count as the calling handler. */
  static ScopedValue.Carrier carryCurrent() {
    return ScopedValue.where(CURRENT, CURRENT.get());
  }

  /** Hands a session's first event to its lane. If that is closed, fails it and tries the next. */
  static void start(@Nullable Delivery first) {
    for (Delivery delivery = first; delivery != null; ) {
      try {
        delivery.session.current = delivery;
        delivery.queue.lane.execute(delivery);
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
  public void run() {
    try {
      RunningTask running = requireNonNull(RunningTask.ofCaller(queue.lane));
      task = running;
      // The future's callbacks then see the event counted, and hold no slot that they might need.
      running.end(!ScopedValue.where(CURRENT, this).call(this::callHandlers));
    } catch (RuntimeException | Error failure) {
      cascade.fail(failure);
      throw failure;
    } finally {
      end();
    }
  }

  @Override
  public void dropped(LaneRejectedException why) {
    cascade.fail(why);
    end();
  }

  /** Returns whether all of them ran and returned. */
  private boolean callHandlers() {
    boolean succeeded = true;
    for (Handler<Object> handler : queue.handlers) {
      if (mayWait) {
        reclaimSlots();
      }
      // The lanes stop one by one, and an event must not run after an earlier one was dropped. Nor
      // may a further handler start, since the one before it has used up the interrupt.
      if (session.application().isAborted()) {
        cascade.fail(session.application().closed());
        return false;
      }
      try {
        handler.handle(event, session);
      } catch (Throwable failure) {
        succeeded = false;
        cascade.fail(failure);
        tellOf(failure);
      }
    }
    return succeeded;
  }

  private void tellOf(Throwable failure) {
    try {
      session.application().onFailure.failed(failure, event, session);
    } catch (Throwable another) {
      Uncaught.report(another);
    }
  }

  /** Starts the session's next event first, as the future's callbacks run here and may be slow. */
  private void end() {
    start(leaveSession());
    leaveCascade();
  }

  /** Returns the session's next event, if the caller must start one. */
  private @Nullable Delivery leaveSession() {
    handled = true;
    if (mayWait) {
      queue.mayWait.remove(this);
    }
    return session.next();
  }

  private void leaveCascade() {
    cascade.leave(this);
    session.application().retireIfDrained();
  }

  boolean isHandled() {
    return handled;
  }

  /** Lets others find this event among those whose handlers could be waiting. */
  void mayWait() {
    if (!mayWait) {
      mayWait = true;
      queue.mayWait.add(this);
      if (handled) { // An offloaded handler can outlive its cancelled event.
        queue.mayWait.remove(this);
      }
    }
  }

  /** Whether it has yet to start, or has lent its type's slot. */
  boolean needsSlot() {
    RunningTask running = task;
    return (running == null || !running.hasLaneSlot()) && !handled;
  }

  /** Returns whether a slot came free. */
  boolean lendSlots(boolean typesToo) {
    return requireNonNull(task).lend(typesToo);
  }

  void reclaimSlots() {
    requireNonNull(task).reclaim();
  }
}
