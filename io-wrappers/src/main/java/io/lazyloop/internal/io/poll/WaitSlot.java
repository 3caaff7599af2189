package io.lazyloop.internal.io.poll;

import io.lazyloop.internal.jdk.Jdk;
import io.lazyloop.internal.loop.Carrier;
import io.lazyloop.internal.loop.GreenThread;
import io.lazyloop.internal.sync.Task;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * One direction of a descriptor: whether an edge has come, and the thread that waits for one. The
 * JDK's locks allow one waiter at a time. As a task, it unparks that thread, which a loop's holder
 * must not.
 *
 * <pre>
 * from             to               by       when
 * IDLE             WAITING, OFFERED waiter   it is about to park; OFFERED lends the loop its buffer
 * EDGE             IDLE             waiter   it is about to ask the kernel
 * IDLE, EDGE       EDGE             anyone   an event, a close or a shutdown
 * WAITING, OFFERED EDGE             anyone   the same; it then wakes the waiter
 * WAITING, OFFERED IDLE             waiter   a timeout, an interrupt or a stray unpark
 * OFFERED          RECEIVING        holder   an event, in a batch; the waiter cannot leave now
 * RECEIVING        RECEIVED         holder   the result is in; it then wakes the waiter
 * RECEIVED         IDLE             waiter   it takes the result
 * </pre>
 *
 * An edge during RECEIVING or RECEIVED is kept beside that state, and is left when the waiter goes.
 */
public final class WaitSlot implements Task {
  private static final int IDLE = 0;
  private static final int EDGE = 1;
  private static final int WAITING = 2;
  private static final int OFFERED = 4;
  private static final int RECEIVING = 8;
  private static final int RECEIVED = 16;

  private static final AtomicIntegerFieldUpdater<WaitSlot> STATE =
      AtomicIntegerFieldUpdater.newUpdater(WaitSlot.class, "state");

  private volatile int state;

  /** Written by the waiter, and published by the state. A late wake-up may see the next waiter. */
  private @Nullable Thread waiter;

  /** The waiter as the scheduler knows it. Written with {@code waiter}, and read as a hint. */
  private @Nullable GreenThread scheduled;

  public boolean hasEdge() {
    return (state & EDGE) != 0;
  }

  /** Waiter, before it asks the kernel: only an edge after this says anything new. */
  public void forgetEdge() {
    if (state == EDGE) {
      state = IDLE;
    }
  }

  /** Waiter. Returns false if an edge has come, and there is nothing to wait for. */
  public boolean enter(Thread thread, boolean offersBuffer) {
    Carrier carrier = Carrier.current();
    scheduled = carrier == null ? null : carrier.mounted();
    waiter = thread;
    if (STATE.compareAndSet(this, IDLE, offersBuffer ? OFFERED : WAITING)) {
      return true;
    }
    forgetWaiter();
    return false;
  }

  /** Waiter. Whether nobody has woken it or begun to receive for it. */
  public boolean isUndisturbed() {
    return (state & (WAITING | OFFERED)) != 0;
  }

  /** Waiter, after any wake-up. Returns whether a loop has received on its behalf. */
  public boolean leave() {
    while (true) {
      int seen = state;
      if ((seen & RECEIVING) != 0) {
        Thread.onSpinWait(); // for one system call that does not block
      } else if (seen == EDGE || STATE.compareAndSet(this, seen, seen & EDGE)) {
        forgetWaiter();
        return (seen & RECEIVED) != 0;
      }
    }
  }

  /** Records an edge. Returns whether the caller must now {@link #run} this, or queue it. */
  boolean signal() {
    for (int seen; ((seen = state) & EDGE) == 0; ) {
      if (STATE.compareAndSet(this, seen, (seen & (RECEIVING | RECEIVED)) | EDGE)) {
        return (seen & (WAITING | OFFERED)) != 0;
      }
    }
    return false;
  }

  /** Holder, in place of a signal. Returns whether it now owes the waiter a receive. */
  boolean claimBuffer() {
    return state == OFFERED && STATE.compareAndSet(this, OFFERED, RECEIVING);
  }

  /** Holder, who must then queue this. */
  void received() {
    STATE.addAndGet(this, RECEIVED - RECEIVING);
  }

  private void forgetWaiter() {
    waiter = null;
    scheduled = null;
  }

  @Override
  public boolean isLongRunner() {
    GreenThread thread = scheduled;
    // A pinned thread needs no slot to go on, and may hold the lock of a class's initialiser.
    return thread != null && thread.isLongRunner() && !thread.isMounted();
  }

  @Override
  public boolean isUnderWay() {
    GreenThread thread = scheduled;
    return thread != null && thread.isUnderWay();
  }

  @Override
  public void run() {
    Thread thread = waiter;
    if (thread != null) {
      Jdk.unparkFromIo(thread);
    }
  }
}
