package io.lazyloop.internal.io;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.lazyloop.internal.loop.Loops;
import io.lazyloop.internal.loop.ParkingIo;
import io.lazyloop.internal.loop.Race;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/** A thread takes its call back just as a worker comes to it. */
@JCStressTest
@Outcome(id = "true, false", expect = ACCEPTABLE, desc = "The worker makes the call.")
@Outcome(id = "false, true", expect = ACCEPTABLE, desc = "The thread takes it back.")
@Outcome(expect = FORBIDDEN, desc = "The worker uses a buffer that is gone, or the thread hangs.")
@State
public class OffloadedCallStress {
  private final Race race = new Race();
  private final OffloadedCall call =
      new OffloadedCall() {
        @Override
        protected void call() {}
      };

  public OffloadedCallStress() {
    call.prepare(() -> {}, Loops.loop(new ParkingIo()));
  }

  @Actor
  public void worker(ZZ_Result result) {
    race.start();
    result.r1 = call.runOnWorker() && call.isDone();
  }

  @Actor
  public void thread(ZZ_Result result) {
    race.start();
    result.r2 = call.claim();
  }
}
