package io.lazyloop.internal.link;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/** A member joins a registry just as the JMX watch's chore, which has found none, stops. */
@JCStressTest
@Outcome(id = "true, true", expect = ACCEPTABLE, desc = "It stopped; the member starts another.")
@Outcome(id = "false, false", expect = ACCEPTABLE, desc = "It goes on.")
@Outcome(expect = FORBIDDEN, desc = "The member has no chore, or two.")
@State
public class WatchStateStress {
  private final WatchState state = new WatchState();

  /** Written by the member. It stands for the registries, whose locks order as much. */
  private volatile boolean joined;

  public WatchStateStress() {
    state.tryStart();
  }

  @Actor
  public void member(ZZ_Result result) {
    joined = true;
    result.r1 = state.tryStart();
  }

  @Actor
  public void chore(ZZ_Result result) {
    result.r2 = state.tryStop(() -> joined);
  }
}
