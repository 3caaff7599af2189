package io.lazyloop.internal.relief;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.lazyloop.internal.loop.Carrier;
import io.lazyloop.internal.loop.GreenThread;
import io.lazyloop.internal.loop.Loops;
import io.lazyloop.internal.loop.QuietIo;
import io.lazyloop.internal.loop.Race;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZI_Result;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/** The handshakes of spare carriers, compute slots and the watchdog. */
public final class ReliefStress {
  private ReliefStress() {}

  private static Carrier carrierOf(ReliefService service) {
    return new Carrier(service.scheduler, 0, service.slots.new Slot());
  }

  /** The watchdog claims a resting carrier as it retires. */
  @JCStressTest
  @Outcome(id = "true, false", expect = ACCEPTABLE, desc = "It was claimed.")
  @Outcome(id = "false, true", expect = ACCEPTABLE, desc = "It retired.")
  @Outcome(expect = FORBIDDEN, desc = "A loop goes to a carrier that has ended.")
  @State
  public static class ClaimAgainstRetire {
    private static final ReliefService SERVICE = Loops.service(1, new QuietIo());
    private static final PooledCarrier SPARE = new PooledCarrier(SERVICE, carrierOf(SERVICE));

    private final Race race = new Race();
    private final CarrierPool pool = new CarrierPool(SERVICE, 1);

    public ClaimAgainstRetire() {
      pool.rest(SPARE);
    }

    @Actor
    public void watchdog(ZZ_Result result) {
      race.start();
      result.r1 = pool.claimResting() == 0;
    }

    @Actor
    public void carrier(ZZ_Result result) {
      race.start();
      result.r2 = pool.withdraw(SPARE);
    }
  }

  /** A long runner is queued just as the slice that has the only slot ends. */
  @JCStressTest
  @Outcome(id = "true, false, 0", expect = ACCEPTABLE, desc = "Whoever queued it runs it.")
  @Outcome(id = "false, true, 0", expect = ACCEPTABLE, desc = "Whoever had the slot runs it.")
  @Outcome(expect = FORBIDDEN, desc = "It waits beside a free slot, or runs twice.")
  @State
  public static class DeferAgainstRelease {
    private final Race race = new Race();
    private final ReliefService service = Loops.service(1, new QuietIo());
    private final Carrier queuing = carrierOf(service);
    private final Carrier ending = carrierOf(service);
    private final GreenThread thread = Loops.thread(() -> {});

    public DeferAgainstRelease() {
      ending.slot.tryAcquire();
    }

    @Actor
    public void queuing(ZZI_Result result) {
      race.start();
      result.r1 = service.defer(thread, false, 0) && service.takeLongRunner(queuing) != null;
    }

    @Actor
    public void ending(ZZI_Result result) {
      race.start();
      service.longSliceEnded(ending, 0, 0);
      result.r2 = service.takeLongRunner(ending) != null;
    }

    @Arbiter
    public void check(ZZI_Result result) {
      result.r3 = service.slots.free();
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
