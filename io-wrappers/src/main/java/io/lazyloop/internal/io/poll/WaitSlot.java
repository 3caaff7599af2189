package io.lazyloop.internal.io.poll;

import io.lazyloop.internal.jdk.Jdk;
import io.lazyloop.internal.sync.WakeUp;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * One direction of a descriptor: whether an edge has come, and the thread that waits for one. The
 * JDK's locks allow one waiter at a time. As a task, it unparks that thread, which a loop's holder
 * must not.
 *
 * <pre>
 * from     to       by      when
 * IDLE     WAITING  waiter  it is about to park
 * EDGE     IDLE     waiter  it is about to ask the kernel
 * IDLE     EDGE     anyone  an event, a close or a shutdown
 * WAITING  EDGE     anyone  the same; it then wakes the waiter
 * WAITING  IDLE     waiter  a timeout, an interrupt or a stray unpark
 * </pre>
 */
public final class WaitSlot implements WakeUp {
  private static final int IDLE = 0;
  private static final int EDGE = 1;
  private static final int WAITING = 2;

  private static final AtomicIntegerFieldUpdater<WaitSlot> STATE =
      AtomicIntegerFieldUpdater.newUpdater(WaitSlot.class, "state");

  private volatile int state;

  /** Written by the waiter, and published by the state. A late wake-up may see the next waiter. */
  private @Nullable Thread waiter;

  /** No event came before this. Written by the loop that queues this, and the one that runs it. */
  private long readyNanos = System.nanoTime();

  public boolean hasEdge() {
    return state == EDGE;
  }

  /** Waiter, before it asks the kernel: only an edge after this says anything new. */
  public void forgetEdge() {
    if (state == EDGE) {
      state = IDLE;
    }
  }

  /** Waiter. Returns false if an edge has come, and there is nothing to wait for. */
  public boolean enter(Thread thread) {
    waiter = thread;
    if (STATE.compareAndSet(this, IDLE, WAITING)) {
      return true;
    }
    waiter = null;
    return false;
  }

  /** Whether a thread waits, and nobody has woken it. */
  public boolean isUndisturbed() {
    return state == WAITING;
  }

  /** Waiter, after any wake-up. */
  public void leave() {
    if (state == WAITING) {
      STATE.compareAndSet(this, WAITING, IDLE);
    }
    waiter = null;
  }

  /** Records an edge. Returns whether the caller must now {@link #run} this, or queue it. */
  boolean signal() {
    return state != EDGE && STATE.getAndSet(this, EDGE) == WAITING;
  }

  /** Before it is queued. A poller that is never empty knows less than the last wake-up does. */
  WaitSlot readySince(long nanos) {
    readyNanos += Math.max(0, nanos - readyNanos);
    return this;
  }

  @Override
  public long takeReadyNanos(long now) {
    long since = readyNanos;
    readyNanos = now;
    return since;
  }

  @Override
  public void run() {
    Thread thread = waiter;
    if (thread != null) {
      Jdk.unparkFromIo(thread);
    }
  }
}
