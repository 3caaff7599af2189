package io.lazyloop.internal.loop;

import io.lazyloop.internal.jdk.Jdk;
import io.lazyloop.internal.jdk.NotInlined;
import io.lazyloop.internal.timer.Timers;
import org.jspecify.annotations.Nullable;

/** A sleep with no poller: for a loop whose sockets the JDK serves, a spare or the watchdog. */
public final class ParkingIo implements LoopIo {
  /** Set by any waker, cleared by the holder. */
  private volatile boolean woken;

  /** Written by the holder before it reads {@code woken}; a waker does the reverse. */
  private volatile @Nullable Thread sleeper;

  /** Counted by the holder, between those two steps. */
  private volatile long sleeps;

  /** The last sleep for which an unpark has completed. Later wakers of that sleep skip theirs. */
  private volatile long unparkedSleep;

  @Override
  @SuppressWarnings("NonAtomicVolatileUpdate") // one writer
  @NotInlined
  public void await(long timeoutNanos) {
    if (timeoutNanos == 0) {
      return;
    }
    sleeper = Thread.currentThread();
    sleeps++;
    if (!woken) {
      Jdk.pausePlatformThread(Math.min(timeoutNanos, Timers.MAX_DELAY_NANOS));
    }
    sleeper = null;
    woken = false;
  }

  @Override
  public boolean dispatch(Loop loop, long sinceNanos) {
    return true;
  }

  @Override
  @NotInlined
  public void wake() {
    woken = true;
    long seen = sleeps;
    if (unparkedSleep != seen) {
      Thread thread = sleeper;
      if (thread != null) {
        Jdk.unparkPlatformThread(thread);
      }
      unparkedSleep = seen;
    }
  }
}
