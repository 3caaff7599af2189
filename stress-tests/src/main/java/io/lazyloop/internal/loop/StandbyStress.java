package io.lazyloop.internal.loop;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/** One loop goes to sleep just as the other asks for a standby. */
@JCStressTest
@Outcome(id = "true, .*", expect = ACCEPTABLE, desc = "It saw the watched loop, and stands by.")
@Outcome(id = "false, true", expect = ACCEPTABLE, desc = "It slept, and the watched loop woke it.")
@Outcome(expect = FORBIDDEN, desc = "A slow loop goes unwatched while another sleeps.")
@State
public class StandbyStress {
  private final Race race = new Race();
  private volatile boolean asked;
  private volatile boolean woken;
  private boolean standsBy;
  private final Scheduler scheduler =
      Loops.service(
              2,
              new QuietIo() {
                @Override
                public void await(long timeoutNanos) {
                  standsBy = Race.await(() -> asked) && timeoutNanos != FOREVER;
                }

                @Override
                public void wake() {
                  woken = true;
                }
              })
          .scheduler;

  @Actor
  public void sleeper() {
    race.start();
    Loops.sleep(scheduler.loop(1));
  }

  @Actor
  public void watched() {
    race.start();
    scheduler.loop(0).balancer.callStandby();
    asked = true;
  }

  @Arbiter
  public void check(ZZ_Result result) {
    result.r1 = standsBy;
    result.r2 = woken;
  }
}
