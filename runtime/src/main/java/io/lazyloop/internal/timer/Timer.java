package io.lazyloop.internal.timer;

import io.lazyloop.internal.sync.WakeUp;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * The timeout of one timed wait. The JDK only ever cancels it. It is its own task and list node,
 * because every sleeping thread has one.
 *
 * <pre>
 * from    to      by         when
 * (new)   LINKED  holder     it is armed on the loop that the carrier holds
 * (new)   POSTED  carrier    it is armed by a relieved carrier, through the inbox
 * POSTED  LINKED  holder     the inbox is drained
 * LINKED  DUE     holder     the deadline has passed, and it joins the run queue
 * DUE     OVER    a carrier  it runs the JDK's callback
 * any     OVER    a carrier  it is cancelled; if it was LINKED, the canceller unlinks it or posts it
 * </pre>
 */
final class Timer implements Future<@Nullable Void>, WakeUp {
  static final int LINKED = 0;
  static final int POSTED = 1;
  static final int DUE = 2;
  static final int OVER = 3;

  private static final AtomicIntegerFieldUpdater<Timer> STATE =
      AtomicIntegerFieldUpdater.newUpdater(Timer.class, "state");

  final long deadlineNanos;

  /** Cleared by a canceller, so that it keeps no thread alive while it is still linked. */
  private @Nullable Runnable callback;

  private final Timers owner;

  private volatile int state;

  /** Holder. Its place in the heap, or -1. */
  int index = -1;

  /** Written by whoever posts it to the inbox, before it does; cleared by the holder. */
  @Nullable Timer nextPosted;

  Timer(Timers owner, Runnable callback, long deadlineNanos) {
    this.owner = owner;
    this.callback = callback;
    this.deadlineNanos = deadlineNanos;
  }

  @Override
  public long takeReadyNanos(long now) {
    return deadlineNanos;
  }

  @Override
  public void run() {
    Runnable due = callback;
    if (due != null && move(DUE, OVER)) {
      due.run();
    }
  }

  @Override
  public boolean cancel(boolean mayInterrupt) {
    int before = end();
    callback = null;
    if (before == LINKED) {
      owner.unlink(this);
    }
    return before != OVER;
  }

  /** Makes it OVER, and returns the state that it had. */
  int end() {
    return state == OVER ? OVER : STATE.getAndSet(this, OVER);
  }

  boolean move(int from, int to) {
    return STATE.compareAndSet(this, from, to);
  }

  @Override
  public boolean isDone() {
    return state == OVER;
  }

  @Override
  public boolean isCancelled() {
    throw new UnsupportedOperationException();
  }

  @Override
  public @Nullable Void get() {
    throw new UnsupportedOperationException();
  }

  @Override
  public @Nullable Void get(long timeout, TimeUnit unit) {
    throw new UnsupportedOperationException();
  }
}
