package io.lazyloop.internal.loop;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZI_Result;
import org.openjdk.jcstress.infra.results.ZZI_Result;

/** The handshakes of the threads that wait for a core, and of the count of computing slices. */
public final class CoresStress {
  private CoresStress() {}

  private static GreenThread computingThread() {
    GreenThread thread = Loops.thread(() -> {});
    thread.origin = GreenThread.EVENT;
    thread.sliceEnded(true, true, false);
    thread.sliceEnded(true, true, false);
    return thread;
  }

  /** A thread is queued just as the slice that has the only core ends. */
  @JCStressTest
  @Outcome(id = "true, false, 1", expect = ACCEPTABLE, desc = "Whoever queued it runs it.")
  @Outcome(id = "false, true, 1", expect = ACCEPTABLE, desc = "Whoever had the core runs it.")
  @Outcome(expect = FORBIDDEN, desc = "It waits beside a free core, or runs twice.")
  @State
  public static class QueueAgainstRelease {
    private final Race race = new Race();
    private final Cores cores = new Cores(1, 0);
    private final Cores.Seat queuing = cores.new Seat();
    private final Cores.Seat ending = cores.new Seat();
    private final GreenThread thread = computingThread();

    public QueueAgainstRelease() {
      cores.admit(thread, ending);
    }

    @Actor
    public void queuing(ZZI_Result result) {
      race.start();
      result.r1 = cores.admit(thread, queuing) || cores.take(queuing, 0) != null;
    }

    @Actor
    public void ending(ZZI_Result result) {
      race.start();
      ending.release();
      result.r2 = cores.take(ending, 0) != null;
    }

    @Arbiter
    public void check(ZZI_Result result) {
      result.r3 = cores.extras() + 1;
    }
  }

  /** The watchdog finds a slice off the loops blocked, and then computing, just as it ends. */
  @JCStressTest
  @Outcome(id = "false, 0", expect = ACCEPTABLE, desc = "The seat is free, and nothing computes.")
  @Outcome(expect = FORBIDDEN, desc = "The count has drifted.")
  @State
  public static class CountAgainstRelease {
    private final Race race = new Race();
    private final Cores cores = new Cores(1, 0);
    private final Cores.Seat seat = cores.new Seat();
    private final GreenThread thread = computingThread();

    public CountAgainstRelease() {
      cores.admit(thread, seat);
    }

    @Actor
    public void carrier() {
      race.start();
      seat.release();
    }

    @Actor
    public void watchdog() {
      race.start();
      seat.stopCounting();
      seat.count(thread);
    }

    @Arbiter
    public void check(ZI_Result result) {
      result.r1 = seat.isInUse();
      result.r2 = cores.extras() + 1;
    }
  }
}
