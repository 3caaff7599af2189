package io.lazyloop.net;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;

/** A thread writes just as the handler returns. The lender reports what it flushes, or -1. */
@JCStressTest
@Outcome(id = "0, 0", expect = ACCEPTABLE, desc = "The write is refused.")
@Outcome(id = "1, 1", expect = ACCEPTABLE, desc = "The write is in time, and is flushed.")
@Outcome(id = "1, -1", expect = ACCEPTABLE, desc = "The write is found in progress.")
@Outcome(expect = FORBIDDEN, desc = "The write stays behind for the next response.")
@State
public class LeaseStress {
  private final Lease lease = new Lease();
  private int buffered;

  @Actor
  public void writer(II_Result result) {
    if (lease.tryEnter()) {
      buffered = 1;
      lease.exit();
      result.r1 = 1;
    }
  }

  @Actor
  public void lender(II_Result result) {
    result.r2 = lease.close() ? buffered : -1;
  }
}
