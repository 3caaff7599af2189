package io.lazyloop.internal.loop;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.LLLL_Result;
import org.openjdk.jcstress.infra.results.ZI_Result;

/** Another thread takes a loop just as its carrier's slice ends. */
public final class TokenStress {
  private TokenStress() {}

  /** A spare queues a task and begins a slice, as the old slice queues a task and ends. */
  @JCStressTest
  @Outcome(id = "true, true, false, 1", expect = ACCEPTABLE, desc = "The carrier keeps its loop.")
  @Outcome(id = "true, false, true, 2", expect = ACCEPTABLE, desc = "Relieved after it queued.")
  @Outcome(id = "false, false, true, 1", expect = ACCEPTABLE, desc = "Relieved before it queued.")
  @Outcome(expect = FORBIDDEN, desc = "The loop has two holders or none, or a task is lost.")
  @State
  public static class ReliefAgainstEndOfSlice {
    private final Race race = new Race();
    private final Loop loop = Loops.loop(new QuietIo());
    private final GreenThread woken = Loops.thread(() -> {});
    private final Carrier carrier = Loops.inSlice(loop, Loops.thread(() -> {}));
    private final long ticket = loop.token.runningTicket();

    @Actor
    public void carrier(LLLL_Result result) {
      race.start();
      result.r1 = carrier.submissions.accept(woken);
      carrier.endSlice(null, 0);
      result.r2 = carrier.servesLoop();
    }

    @Actor
    public void watchdog(LLLL_Result result) {
      race.start();
      boolean relieved = loop.token.tryBorrow(ticket);
      result.r3 = relieved;
      if (relieved) {
        loop.token.takeForGood(ticket);
        loop.queuePatiently(woken, true);
        loop.token.open();
      }
    }

    @Arbiter
    public void check(LLLL_Result result) {
      result.r4 = loop.queueDepth();
    }
  }

  /** The watchdog borrows the loop to mark the slice as long, and gives it back. */
  @JCStressTest
  @Outcome(id = "true, 1", expect = ACCEPTABLE, desc = "The carrier has its loop, and no seat.")
  @Outcome(expect = FORBIDDEN, desc = "The loop has no carrier, or a seat is lost.")
  @State
  public static class BorrowAgainstEndOfSlice {
    private final Race race = new Race();
    private final Loop loop = Loops.loop(new QuietIo());
    private final Carrier carrier = Loops.inSlice(loop, Loops.thread(() -> {}));
    private final long ticket = loop.token.runningTicket();

    @Actor
    public void carrier(ZI_Result result) {
      race.start();
      carrier.endSlice(null, 0);
      result.r1 = carrier.servesLoop();
    }

    @Actor
    public void watchdog() {
      race.start();
      if (loop.token.tryBorrow(ticket)) {
        Race.jitter();
        carrier.seat.watch();
        loop.token.reopen(ticket);
      }
    }

    @Arbiter
    public void check(ZI_Result result) {
      result.r2 = carrier.seat.isInUse() ? 0 : 1;
    }
  }
}
