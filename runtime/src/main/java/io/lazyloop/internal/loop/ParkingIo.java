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

  @Override
  public void collect(long timeoutNanos) {
    if (timeoutNanos == 0) {
      return;
    }
    sleeper = Thread.currentThread();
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
    if (!woken.get() && !woken.getAndSet(true)) {
      try {
        LockSupport.unpark(sleeper);
      } catch (StackOverflowError unsent) {
        woken.set(false); // or no later waker would unpark either
        throw unsent;
      }
    }
  }
}
