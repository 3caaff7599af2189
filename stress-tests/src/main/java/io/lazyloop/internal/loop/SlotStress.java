package io.lazyloop.internal.loop;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.lazyloop.internal.policy.ComputeSlots;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZI_Result;

/** The watchdog exempts a slice from its slot just as the slice ends. */
@JCStressTest
@Outcome(id = "false, 1", expect = ACCEPTABLE, desc = "The slot is free, and nothing computes.")
@Outcome(expect = FORBIDDEN, desc = "A count has drifted.")
@State
public class SlotStress {
  private final Race race = new Race();
  private final ComputeSlots slots = new ComputeSlots(1);
  private final ComputeSlots.Slot slot = slots.new Slot();

  public SlotStress() {
    slot.tryAcquire();
  }

  @Actor
  public void carrier() {
    race.start();
    slot.release();
  }

  @Actor
  public void watchdog() {
    race.start();
    slot.exempt();
  }

  @Arbiter
  public void check(ZI_Result result) {
    result.r1 = slots.anyComputes();
    result.r2 = slots.free();
  }
}
