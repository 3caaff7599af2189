package io.lazyloop.agent.threads;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZZ_Result;

/**
 * A thread takes a stale permit while another gives a new one. It then either sees what the giver
 * wrote first, or still has a permit for its next park.
 */
@JCStressTest
@Outcome(id = "true, true, .*", expect = ACCEPTABLE, desc = "It saw the write.")
@Outcome(id = "true, false, true", expect = ACCEPTABLE, desc = "Its next park returns at once.")
@Outcome(expect = FORBIDDEN, desc = "It would park for good.")
@State
public class ParkPermitStress {
  private final ParkPermit permit = new ParkPermit();
  private boolean written;

  public ParkPermitStress() {
    permit.give();
  }

  @Actor
  public void thread(ZZZ_Result result) {
    result.r1 = permit.take();
    result.r2 = written;
  }

  @Actor
  public void unparker() {
    written = true;
    permit.give();
  }

  @Arbiter
  public void nextPark(ZZZ_Result result) {
    result.r3 = permit.take();
  }
}
