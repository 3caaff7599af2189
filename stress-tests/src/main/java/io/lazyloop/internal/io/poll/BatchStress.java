package io.lazyloop.internal.io.poll;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.lazyloop.internal.loop.Race;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZIZ_Result;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/** A loop does a thread's socket operation just as the thread stops waiting for it. */
public final class BatchStress {
  private BatchStress() {}

  /** The reader times out as the loop receives into its buffer, and a further edge comes. */
  @JCStressTest
  @Outcome(id = "true, 42, true", expect = ACCEPTABLE, desc = "It left with the loop's result.")
  @Outcome(id = "false, 0, true", expect = ACCEPTABLE, desc = "It left first, with its buffer.")
  @Outcome(expect = FORBIDDEN, desc = "Received bytes are lost, or the further edge is.")
  @State
  public static class ReceiveAgainstLeaving {
    private final Race race = new Race();
    private final Descriptor descriptor = new Descriptor(0, 0);

    public ReceiveAgainstLeaving() {
      descriptor.reading.enter(Thread.currentThread(), true);
    }

    @Actor
    public void loop(ZIZ_Result result) {
      race.start();
      result.r1 = descriptor.reading.claimBuffer();
      descriptor.reading.signal();
      if (result.r1) {
        descriptor.received = 42;
        descriptor.reading.received();
      }
    }

    @Actor
    public void reader(ZIZ_Result result) {
      race.start();
      result.r2 = descriptor.reading.leave() ? descriptor.received : 0;
    }

    @Arbiter
    public void check(ZIZ_Result result) {
      result.r3 = descriptor.reading.hasEdge();
    }
  }

  /** A pinned writer takes its send back as the loop flushes the batch. */
  @JCStressTest
  @Outcome(id = "true, false", expect = ACCEPTABLE, desc = "The loop sends it.")
  @Outcome(id = "false, true", expect = ACCEPTABLE, desc = "The writer sends it.")
  @Outcome(expect = FORBIDDEN, desc = "The bytes are sent twice, or never.")
  @State
  public static class SendAgainstWithdraw {
    private final Race race = new Race();
    private final PendingSend send = new PendingSend();

    public SendAgainstWithdraw() {
      send.leave();
    }

    @Actor
    public void loop(ZZ_Result result) {
      race.start();
      result.r1 = send.take();
    }

    @Actor
    public void writer(ZZ_Result result) {
      race.start();
      result.r2 = send.withdraw();
    }
  }
}
