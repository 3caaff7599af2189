package io.lazyloop;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.lazyloop.internal.Alarm;
import io.lazyloop.internal.loop.Race;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.Z_Result;

/** Work is added just as an alarm's round finds none. The timer's thread is the other party. */
@JCStressTest
@Outcome(id = "true", expect = ACCEPTABLE, desc = "The round saw the work, or another came.")
@Outcome(expect = FORBIDDEN, desc = "The work has no alarm.")
@State
public class AlarmStress {
  private final Alarm alarm = new Alarm(Runnable::run, this::round);
  private volatile boolean work;
  private volatile boolean looked;
  private volatile boolean seen;

  private long round() {
    seen = work;
    looked = true;
    return Alarm.NEVER;
  }

  @Actor
  public void adder(Z_Result result) {
    long start = System.nanoTime();
    alarm.ensureSet(0);
    while (!looked) {
      Thread.onSpinWait();
    }
    work = true;
    alarm.ensureSet(0);
    while (!seen && !Race.ranOut(start)) {
      Thread.onSpinWait();
    }
    result.r1 = seen;
  }
}
