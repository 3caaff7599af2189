package io.lazyloop.internal.loop;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import java.util.Collections;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZ_Result;
import org.openjdk.jcstress.infra.results.Z_Result;

/** The three uses of {@link Sleep}. */
public final class SleepStress {
  private SleepStress() {}

  /** A loop goes to sleep as another thread posts it a task or a timer. */
  @JCStressTest
  @Outcome(id = "false, .*", expect = ACCEPTABLE, desc = "It saw the work, and did not wait.")
  @Outcome(id = "true, true", expect = ACCEPTABLE, desc = "It waited, and was woken.")
  @Outcome(expect = FORBIDDEN, desc = "It sleeps with work to do.")
  @State
  public static class LoopAgainstPost {
    private final Race race = new Race();
    private final boolean postsTimer = ThreadLocalRandom.current().nextBoolean();
    private volatile boolean posted;
    private volatile boolean woken;
    private boolean waited;
    private final Loop loop =
        Loops.loop(
            new QuietIo() {
              @Override
              public void collect(long timeoutNanos) {
                waited = timeoutNanos != 0 && Race.await(() -> posted);
              }

              @Override
              public void wake() {
                woken = true;
              }
            });

    @Actor
    public void sleeper() {
      race.start();
      loop.sleep(LoopIo.FOREVER, 1);
    }

    @Actor
    public void poster() {
      race.start();
      if (postsTimer) {
        loop.timers.postLink(new Timer(loop.timers, () -> {}, 0));
      } else {
        loop.post(() -> {});
      }
      posted = true;
    }

    @Arbiter
    public void check(ZZ_Result result) {
      result.r1 = waited;
      result.r2 = woken;
    }
  }

  /** A loop pauses as another thread posts it a task or a timer. */
  @JCStressTest
  @Outcome(id = "true", expect = ACCEPTABLE, desc = "It saw the work, or was woken.")
  @Outcome(expect = FORBIDDEN, desc = "It sat out its pause with work to do.")
  @State
  public static class PauseAgainstPost {
    private static final long PAUSE_NANOS = TimeUnit.SECONDS.toNanos(5);

    private final Race race = new Race();
    private final boolean postsTimer = ThreadLocalRandom.current().nextBoolean();
    private final Loop loop = Loops.loop(new QuietIo());

    @Actor
    public void sleeper(Z_Result result) {
      race.start();
      long start = System.nanoTime();
      result.r1 = loop.pause(PAUSE_NANOS, start) - start < PAUSE_NANOS;
    }

    @Actor
    public void poster() {
      race.start();
      if (postsTimer) {
        loop.timers.postLink(new Timer(loop.timers, () -> {}, 0));
      } else {
        loop.post(() -> {});
      }
    }
  }

  /** The watchdog goes to sleep as one loop wakes for an event. */
  @JCStressTest
  @Outcome(id = "false, true", expect = ACCEPTABLE, desc = "It saw the loop awake.")
  @Outcome(id = "true, true", expect = ACCEPTABLE, desc = "It slept, and the loop woke it.")
  @Outcome(expect = FORBIDDEN, desc = "A loop runs unwatched.")
  @State
  public static class WatchdogAgainstWakingLoop {
    /** The others stay asleep. Looking at them all opens a window for the first to wake in. */
    private static final int LOOPS = 128;

    /** The loop actor's. */
    private static Race current = new Race();

    private static final Scheduler SCHEDULER =
        new Scheduler(
            new Settings(LOOPS, 2_000_000, 0, 4),
            Collections.nCopies(
                LOOPS,
                new QuietIo() {
                  @Override
                  public void collect(long timeoutNanos) {
                    current.start();
                  }
                }));
    private static final Watchdog WATCHDOG = new Watchdog(SCHEDULER, CarrierProbe.ofJvm());

    static {
      for (int index = 1; index < LOOPS; index++) {
        SCHEDULER.loop(index).sleep.announce();
      }
    }

    private final Race race = new Race();
    private volatile boolean watching;

    @Actor
    public void watchdog(ZZ_Result result) {
      race.start();
      result.r1 = WATCHDOG.sleep();
      watching = true;
    }

    @Actor
    public void loop(ZZ_Result result) {
      current = race;
      SCHEDULER.loop(0).sleep(LoopIo.FOREVER, 1);
      result.r2 = Race.await(() -> watching);
      if (!result.r2) {
        SCHEDULER.relief.alert();
      }
    }
  }
}
