package io.lazyloop.agent.diagnostics;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZZ_Result;

/** A stall begins just as the stall reporter's thread is about to end. */
@JCStressTest
@Outcome(id = "true, true, .*", expect = ACCEPTABLE, desc = "It ended; the caller starts another.")
@Outcome(id = "false, false, .*", expect = ACCEPTABLE, desc = "It stays for another look.")
@Outcome(id = "false, true, true", expect = ACCEPTABLE, desc = "It saw the stall, then ended.")
@Outcome(expect = FORBIDDEN, desc = "The stall went unseen, or there are two threads.")
@State
public class OnDemandThreadStress {
  private final OnDemandThread calls = new OnDemandThread();
  private boolean stalled;

  public OnDemandThreadStress() {
    calls.add();
  }

  @Actor
  public void watchdog(ZZZ_Result result) {
    stalled = true;
    result.r1 = calls.add();
  }

  @Actor
  public void reporter(ZZZ_Result result) {
    long answered = calls.count();
    result.r3 = stalled;
    result.r2 = calls.tryLeave(answered);
  }
}
