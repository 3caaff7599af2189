package io.lazyloop.agent.connections;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.lazyloop.internal.loop.Race;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.Z_Result;

/** A connection closes just as the acceptor of a full listener begins to wait. */
@JCStressTest
@Outcome(id = "true", expect = ACCEPTABLE, desc = "The acceptor saw the place, or was woken.")
@Outcome(expect = FORBIDDEN, desc = "The wake-up was lost.")
@State
public class ConnectionPermitsStress {
  private final ConnectionPermits permits = new ConnectionPermits(1);

  public ConnectionPermitsStress() {
    permits.take();
  }

  @Actor
  public void acceptor(Z_Result result) {
    long start = System.nanoTime();
    while (permits.isFull()) {
      permits.await(Race.patienceNanos());
    }
    result.r1 = !Race.ranOut(start);
  }

  @Actor
  public void closer() {
    permits.giveBack();
  }
}
