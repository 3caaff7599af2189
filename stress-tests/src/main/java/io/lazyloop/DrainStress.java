package io.lazyloop;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.lazyloop.internal.Drain;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/** Work arrives just as a pool or an application closes. */
@JCStressTest
@Outcome(id = "false, false", expect = ACCEPTABLE, desc = "Refused.")
@Outcome(id = "true, true", expect = ACCEPTABLE, desc = "Let in, and done before close returned.")
@Outcome(expect = FORBIDDEN, desc = "Close returned with work unfinished.")
@State
public class DrainStress {
  private final Drain drain = new Drain();
  private boolean workDone;

  @Actor
  public void poster(ZZ_Result result) {
    result.r1 = drain.tryEnter();
    if (result.r1) {
      workDone = true;
      drain.exit();
    }
  }

  @Actor
  public void closer(ZZ_Result result) {
    drain.close();
    drain.await(() -> {});
    result.r2 = workDone;
  }
}
