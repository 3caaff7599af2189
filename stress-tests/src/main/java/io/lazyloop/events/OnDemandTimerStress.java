package io.lazyloop.events;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;

/** Work is added just as the timer's thread leaves. Each actor reports the threads that it owes. */
@JCStressTest
@Outcome(id = "1, 0", expect = ACCEPTABLE, desc = "The thread goes on.")
@Outcome(id = "0, 1", expect = ACCEPTABLE, desc = "It leaves, and a new one starts.")
@Outcome(expect = FORBIDDEN, desc = "The work has no thread, or two.")
@State
public class OnDemandTimerStress {
  private volatile boolean work;
  private int starts;

  private final OnDemandTimer timer =
      new OnDemandTimer("stress", 1) {
        @Override
        boolean hasWork() {
          return work;
        }

        @Override
        long round(long lastPauseNanos) {
          return lastPauseNanos;
        }

        @Override
        Thread start() {
          starts++;
          return Thread.currentThread();
        }
      };

  public OnDemandTimerStress() {
    timer.ensureRunning();
    starts = 0;
  }

  @Actor
  public void thread(II_Result result) {
    result.r1 = timer.goesOn() ? 1 : 0;
  }

  @Actor
  public void adder(II_Result result) {
    work = true;
    timer.ensureRunning();
    result.r2 = starts;
  }
}
