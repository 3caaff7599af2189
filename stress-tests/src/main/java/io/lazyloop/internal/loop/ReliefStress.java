package io.lazyloop.internal.loop;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.LLLL_Result;
import org.openjdk.jcstress.infra.results.ZZZ_Result;

/** How a loop passes to a spare carrier. */
public final class ReliefStress {
  private ReliefStress() {}

  /**
   * The watchdog takes the loop, and a spare queues a task and begins a slice, just as the old
   * slice queues a task and ends.
   */
  @JCStressTest
  @Outcome(id = "true, true, false, 1", expect = ACCEPTABLE, desc = "The carrier keeps its loop.")
  @Outcome(id = "true, false, true, 2", expect = ACCEPTABLE, desc = "Relieved after it queued.")
  @Outcome(id = "false, false, true, 1", expect = ACCEPTABLE, desc = "Relieved before it queued.")
  @Outcome(expect = FORBIDDEN, desc = "The loop has two holders or none, or a task is lost.")
  @State
  public static class TokenAgainstEndOfSlice {
    private final Race race = new Race();
    private final Loop loop = Loops.loop(new QuietIo());

    @SuppressWarnings("UnnecessaryLambda") // the carrier knows its task by identity
    private final Runnable task = () -> {};

    private final Carrier carrier = Loops.inSlice(loop, task);
    private final long ticket = loop.token.peek();

    @Actor
    public void carrier(LLLL_Result result) {
      race.start();
      result.r1 = carrier.accept(task);
      result.r2 = carrier.hold();
    }

    @Actor
    public void watchdog(LLLL_Result result) {
      race.start();
      boolean relieved = loop.token.tryHold(ticket);
      result.r3 = relieved;
      if (relieved) {
        loop.add(task);
        loop.token.open();
      }
    }

    @Arbiter
    public void check(LLLL_Result result) {
      result.r4 = loop.queueDepth();
    }
  }

  /** The watchdog claims a resting carrier as it retires. */
  @JCStressTest
  @Outcome(
      id = "true, false, true",
      expect = ACCEPTABLE,
      desc = "It was claimed, and has the loop.")
  @Outcome(id = "false, true, false", expect = ACCEPTABLE, desc = "It retired.")
  @Outcome(expect = FORBIDDEN, desc = "A loop went to a carrier that has ended.")
  @State
  public static class ClaimAgainstRetire {
    private static final Loop LOOP = Loops.loop(new QuietIo());

    private final Race race = new Race();
    private final Shift shift = new Shift();

    public ClaimAgainstRetire() {
      shift.rest();
    }

    @Actor
    public void watchdog(ZZZ_Result result) {
      race.start();
      result.r1 = shift.claim();
      if (result.r1) {
        shift.assign(LOOP);
      }
    }

    @Actor
    public void carrier(ZZZ_Result result) {
      race.start();
      result.r2 = shift.retire();
      result.r3 = !result.r2 && Race.await(shift::isWorking) && shift.loop() != null;
    }
  }
}
