package io.lazyloop.internal.loop;

import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * What the loops, the spare carriers and the watchdog share. Chiefly the queue of long runners:
 * threads set aside for spares, which are added ever more slowly, while the loops go on serving the
 * rest.
 */
public final class Relief {
  public final Lookout lookout;
  final Spares spares;
  final KnownLongRunners known = new KnownLongRunners();
  final long stallNanos;
  final ParkingIo watchdogIo = new ParkingIo();
  final Sleep watchdogSleep = new Sleep(watchdogIo);

  /** Spares that want a CPU. The watchdog counts them; one that rests takes itself off. */
  final AtomicInteger computing = new AtomicInteger();

  /** Written by any spare: when a long slice last ended. */
  volatile long lastProgressNanos;

  /** Written by any spare: when a long runner last left the queue. */
  volatile long lastTakenNanos = System.nanoTime();

  /** Counted by each spare as it is added. */
  private final AtomicInteger added = new AtomicInteger();

  /** Written by the watchdog. No thread can be started, so nothing may be left to spares. */
  volatile boolean outOfSpares;

  /** Written before the first carrier starts. */
  boolean needsNativeIds;

  private final ConcurrentLinkedDeque<Runnable> longRunners = new ConcurrentLinkedDeque<>();
  private final int loops;

  /** Watchdog. A long runner on its way back to a loop, kept here in case memory runs out. */
  private volatile @Nullable Runnable returning;

  Relief(Scheduler scheduler, Settings settings) {
    spares = new Spares(scheduler);
    lookout = new Lookout(spares.group());
    stallNanos = settings.stallNanos();
    loops = settings.loops();
    lastProgressNanos = System.nanoTime() - Timer.MAX_DELAY_NANOS;
  }

  /** A loop's holder. Sets a task aside if its thread's last slice was long. */
  boolean divert(Runnable task, long now) {
    try {
      if (!known.contains(task, now) || !hasSpareSoon()) {
        return false;
      }
      longRunners.add(task);
    } catch (OutOfMemoryError full) {
      return false;
    }
    alert();
    return true;
  }

  /**
   * The last slice may have been long only for loading classes: that must not cost it a long wait.
   */
  private boolean hasSpareSoon() {
    return !outOfSpares && longRunners.isEmpty() && computing.get() <= 4 * loops;
  }

  /** A loop's holder. Sets a whole queue aside. */
  void sweep(RunQueue queue, boolean wakeUpsToo) {
    if (!outOfSpares) {
      queue.drainTo(longRunners, wakeUpsToo);
      alert();
    }
  }

  /** The watchdog, with no spare to be had. */
  void returnLongRunners(Scheduler scheduler) {
    while (true) {
      if (returning == null) {
        returning = longRunners.poll();
      }
      if (returning == null) {
        return;
      }
      scheduler.execute(returning);
      returning = null;
    }
  }

  /**
   * Every other spare that is added starts with the newest, which is the likeliest to have been
   * swept up with a burst that it has no part in. All else goes oldest first.
   */
  @Nullable Runnable takeLongRunner(boolean justAdded) {
    Runnable task =
        justAdded && added.getAndIncrement() % 2 == 0 ? longRunners.pollLast() : longRunners.poll();
    if (task != null) {
      lastTakenNanos = System.nanoTime();
    }
    return task;
  }

  boolean isReturning() {
    return returning != null;
  }

  boolean hasLongRunners() {
    return !longRunners.isEmpty() || isReturning();
  }

  /** Returns whether the slice was long. */
  boolean spareSliceEnded(Runnable task, long startNanos) {
    long now = System.nanoTime();
    if (now - startNanos < stallNanos) {
      known.remove(task);
      return false;
    }
    known.add(task, now);
    lastProgressNanos = now;
    lookout.alert();
    return true;
  }

  /** After a long slice: whether the cores have enough to do without the caller. */
  boolean shouldRest() {
    for (int count; (count = computing.get()) > loops; ) {
      if (computing.compareAndSet(count, count - 1)) {
        return true;
      }
    }
    return false;
  }

  /** A long runner may have come since the carrier last looked, and counted on it. */
  void carrierRests() {
    if (hasLongRunners() && computing.get() <= loops) {
      alert();
    }
  }

  /** Has the watchdog look now. */
  void alert() {
    watchdogIo.wake();
  }

  /** How many threads wait for a spare carrier. Takes time in proportion. */
  public int longRunnersWaiting() {
    return longRunners.size();
  }

  public int carriers() {
    return spares.count();
  }
}
