package io.lazyloop.internal.loop;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/** The watchdog lowers a carrier just as its slice starts a thread. */
@JCStressTest
@Outcome(id = "true, true", expect = FORBIDDEN, desc = "The new thread may inherit the priority.")
@Outcome(expect = ACCEPTABLE, desc = "The carrier is left alone, or another starts the thread.")
@State
public class PriorityStress {
  private final Priority priority = new Priority();

  @Actor
  public void watchdog(ZZ_Result result) {
    result.r1 = priority.lowerTo(1) > 0;
  }

  @Actor
  public void slice(ZZ_Result result) {
    result.r2 = priority.trySpawn();
  }
}
