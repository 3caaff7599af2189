package io.lazyloop.internal.timer;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.lazyloop.internal.loop.Race;
import java.util.concurrent.Future;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZI_Result;

/** A timer is cancelled from another loop. A second one, which nobody cancels, must survive. */
public final class TimerStress {
  private TimerStress() {}

  /** The holder links a timer from the inbox as it is cancelled. */
  @JCStressTest
  @Outcome(id = "true, true, 1", expect = ACCEPTABLE, desc = "Only the other timer is left.")
  @Outcome(expect = FORBIDDEN, desc = "A cancelled timer is kept, or the other is lost.")
  @State
  public static class CancelAgainstLink {
    private final Race race = new Race();
    private final Timers timers = new Timers(new OtherLoop());
    private final Future<?> other = timers.arm(() -> {}, 0, 2);
    private final Future<?> timer = timers.arm(() -> {}, 0, 1);

    @Actor
    public void holder() {
      race.start();
      timers.drainInbox();
    }

    @Actor
    public void canceller(ZZI_Result result) {
      race.start();
      result.r1 = timer.cancel(false);
    }

    @Arbiter
    @SuppressWarnings("ReferenceEquality")
    public void check(ZZI_Result result) {
      timers.drainInbox();
      result.r3 = timers.size();
      result.r2 = timers.takeDue(2) == other;
    }
  }

  /** A timer comes due and runs as it is cancelled. */
  @JCStressTest
  @Outcome(id = "true, false, 1", expect = ACCEPTABLE, desc = "It fired.")
  @Outcome(id = "false, true, 1", expect = ACCEPTABLE, desc = "It was cancelled.")
  @Outcome(expect = FORBIDDEN, desc = "Both or neither, or the other timer is lost.")
  @State
  public static class CancelAgainstFiring {
    private final Race race = new Race();
    private final Timers timers = new Timers(new OtherLoop());
    private boolean fired;
    private final Future<?> timer = timers.arm(() -> fired = true, 0, 1);

    public CancelAgainstFiring() {
      var _ = timers.arm(() -> {}, 0, 2);
      timers.drainInbox();
    }

    @Actor
    public void holder() {
      race.start();
      Runnable due = timers.takeDue(1);
      if (due != null) {
        due.run();
      }
    }

    @Actor
    public void canceller(ZZI_Result result) {
      race.start();
      result.r2 = timer.cancel(false);
    }

    @Arbiter
    public void check(ZZI_Result result) {
      timers.drainInbox();
      result.r1 = fired;
      result.r3 = timers.size();
    }
  }
}
