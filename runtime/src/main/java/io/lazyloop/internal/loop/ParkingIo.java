package io.lazyloop.internal.loop;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Lets a loop sleep where it has no poller, and the JDK's own serves the sockets. */
public final class ParkingIo implements LoopIo {
  /** Set by any waker, cleared by the holder. */
  private final AtomicBoolean woken = new AtomicBoolean();

  /** Written by the holder before it reads {@code woken}; a waker does the reverse. */
  private volatile @Nullable Thread sleeper;

  /** Counted by the holder, between those two steps. */
  private volatile long sleeps;

  /** Spares later wakers the call. Written by a waker only once its own has not overflowed. */
  private volatile long unparkedSleep;

  @Override
  @SuppressWarnings("NonAtomicVolatileUpdate") // one writer
  public void collect(long timeoutNanos) {
    if (timeoutNanos == 0) {
      return;
    }
    sleeper = Thread.currentThread();
    sleeps++;
    if (!woken.get()) {
      Thread.interrupted(); // an interrupted carrier would never park again
      LockSupport.parkNanos(this, timeoutNanos == FOREVER ? Timer.MAX_DELAY_NANOS : timeoutNanos);
    }
    sleeper = null;
    woken.set(false);
  }

  @Override
  public void dispatch(Loop loop) {}

  @Override
  public void flush(Loop loop) {}

  @Override
  public void wake() {
    woken.set(true);
    long seen = sleeps;
    if (unparkedSleep != seen) {
      LockSupport.unpark(sleeper);
      unparkedSleep = seen;
    }
  }
}
