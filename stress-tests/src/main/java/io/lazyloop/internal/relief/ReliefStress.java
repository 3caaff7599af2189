package io.lazyloop.internal.relief;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.lazyloop.internal.loop.Carrier;
import io.lazyloop.internal.loop.Delays;
import io.lazyloop.internal.loop.Loops;
import io.lazyloop.internal.loop.QuietIo;
import io.lazyloop.internal.loop.Race;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/** The handshakes of spare carriers and the watchdog. */
public final class ReliefStress {
  private ReliefStress() {}

  /** The watchdog claims a resting carrier as it retires. */
  @JCStressTest
  @Outcome(id = "true, false", expect = ACCEPTABLE, desc = "It was claimed.")
  @Outcome(id = "false, true", expect = ACCEPTABLE, desc = "It retired.")
  @Outcome(expect = FORBIDDEN, desc = "A loop goes to a carrier that has ended.")
  @State
  public static class ClaimAgainstRetire {
    private static final ReliefService SERVICE = Loops.service(1, new QuietIo());
    private static final Carrier CARRIER = new Carrier(SERVICE.scheduler, 0, new Delays());

    private final Race race = new Race();
    private final PooledCarrier spare = new PooledCarrier(SERVICE, CARRIER);

    public ClaimAgainstRetire() {
      spare.rest();
    }

    @Actor
    public void watchdog(ZZ_Result result) {
      race.start();
      result.r1 = spare.tryClaim();
    }

    @Actor
    public void carrier(ZZ_Result result) {
      race.start();
      result.r2 = spare.withdraw();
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

    private static final ReliefService SERVICE =
        Loops.service(
            LOOPS,
            new QuietIo() {
              @Override
              public void await(long timeoutNanos) {
                current.start();
              }
            });

    static {
      for (int index = 1; index < LOOPS; index++) {
        SERVICE.scheduler.loop(index).sleep.announce(new QuietIo());
      }
    }

    private final Race race = new Race();
    private volatile boolean watching;

    @Actor
    public void watchdog(ZZ_Result result) {
      race.start();
      result.r1 = SERVICE.watchdog.sleepWithLoops();
      watching = true;
    }

    @Actor
    public void loop(ZZ_Result result) {
      current = race;
      Loops.sleep(SERVICE.scheduler.loop(0));
      result.r2 = Race.await(() -> watching);
      if (!result.r2) {
        SERVICE.alert();
      }
    }
  }
}
