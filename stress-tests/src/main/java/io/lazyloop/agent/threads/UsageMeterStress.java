package io.lazyloop.agent.threads;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import java.util.concurrent.atomic.AtomicLong;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.JJJ_Result;

/** A reader looks twice while a carrier runs a slice that uses one unit. */
@JCStressTest
@Outcome(
    id = {"0, 0, 1", "0, 1, 1", "1, 1, 1"},
    expect = ACCEPTABLE,
    desc = "The unit counts once.")
@Outcome(expect = FORBIDDEN, desc = "It was lost, or another's counted, or the total fell.")
@State
public class UsageMeterStress {
  private final AtomicLong carriersClock = new AtomicLong(100);
  private final UsageMeter meter = new UsageMeter(_ -> carriersClock.get());

  @Actor
  public void carrier() {
    meter.accept(carriersClock::incrementAndGet);
    carriersClock.addAndGet(10); // This is another thread's slice.
  }

  @Actor
  public void reader(JJJ_Result result) {
    result.r1 = meter.read(() -> null);
    result.r2 = meter.read(() -> null);
  }

  @Arbiter
  public void total(JJJ_Result result) {
    result.r3 = meter.read(() -> null);
  }
}
