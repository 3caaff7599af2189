package io.lazyloop.internal.loop;

import java.util.List;
import java.util.concurrent.Executor;

/**
 * The JVM's loops, and the choice of one for each task. It never refuses, blocks or runs one
 * inline.
 */
public final class Scheduler implements Executor {
  /** A run-next task is stolen only from behind a slice that is older than this. */
  private static final long RUN_NEXT_GRACE_NANOS = 20_000;

  /** Looking at a busy loop slows it down, so a burst from outside looks only this often. */
  private static final long CHOICE_NANOS = 20_000;

  private final Loop[] loops;
  final Relief relief;

  // Where tasks from outside go. Any thread writes these, without ordering: any loop will do.
  private Loop chosen;
  private long chosenNanos = System.nanoTime();

  /** Makes one loop for each poller. Nothing runs until {@link #start}. */
  public Scheduler(Settings settings, List<? extends LoopIo> pollers) {
    loops = new Loop[settings.loops()];
    for (int index = 0; index < loops.length; index++) {
      loops[index] = new Loop(index, this, pollers.get(index), settings);
    }
    chosen = loops[0];
    relief = new Relief(this, settings);
  }

  /** Starts a carrier for each loop, and the watchdog. */
  public void start(CarrierProbe probe) {
    relief.needsNativeIds = probe.needsNativeIds();
    for (Loop loop : loops) {
      Carrier carrier = relief.spares.claim();
      if (carrier == null) {
        throw new UnsupportedOperationException(
            "no thread can be started for loop " + loop.index());
      }
      carrier.assign(loop);
    }
    new Watchdog(this, probe).start();
  }

  @Override
  public void execute(Runnable task) {
    Carrier carrier = Carrier.current();
    if (carrier == null || !carrier.accept(task)) {
      entrance().post(task);
    }
  }

  private Loop entrance() {
    if (loops.length == 1) {
      return loops[0];
    }
    long now = System.nanoTime();
    if (now - chosenNanos > CHOICE_NANOS) {
      chosen = leastLoaded(now);
      chosenNanos = now;
    }
    return chosen;
  }

  /** The first loop that would start a task at once, which lets the others sleep. */
  private Loop leastLoaded(long now) {
    for (Loop loop : loops) {
      if (loop.isResponsive(now)) {
        return loop;
      }
    }
    int random = (int) ((now * 0x9E3779B97F4A7C15L) >>> 33);
    Loop one = loops[random % loops.length];
    Loop other = loops[(one.index() + 1) % loops.length];
    return other.queue.size() < one.queue.size() ? other : one;
  }

  boolean anyOtherWantsHelp(Loop thief) {
    for (Loop loop : loops) {
      if (loop.backlog.wantsHelp && loop != thief) {
        return true;
      }
    }
    return false;
  }

  /** Steals from the next loop that wants help and has at least so many tasks in its ring. */
  int stealFor(Loop thief, int minimum, long now) {
    for (int step = 1; step < loops.length; step++) {
      Loop victim = loops[(thief.index() + step) % loops.length];
      if (victim.backlog.wantsHelp && victim.queue.size() >= minimum) {
        int stolen =
            thief.queue.stealFrom(
                victim.queue, victim.hasBeenInSliceFor(RUN_NEXT_GRACE_NANOS, now));
        if (stolen > 0) {
          return stolen;
        }
      }
    }
    return 0;
  }

  /** Missing a loop that is about to sleep costs only time: the caller asks again. */
  void wakeIdleLoop(Loop busy) {
    for (int step = 1; step < loops.length; step++) {
      if (loops[(busy.index() + step) % loops.length].sleep.wake()) {
        return;
      }
    }
  }

  public int loopCount() {
    return loops.length;
  }

  public Loop loop(int index) {
    return loops[index];
  }

  /** The group of lazyloop's own platform threads. */
  public ThreadGroup threadGroup() {
    return relief.spares.group();
  }

  public Relief relief() {
    return relief;
  }
}
