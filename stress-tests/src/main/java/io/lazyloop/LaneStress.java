package io.lazyloop;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;

import io.lazyloop.internal.loop.Race;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.III_Result;
import org.openjdk.jcstress.infra.results.II_Result;
import org.openjdk.jcstress.infra.results.I_Result;

/** The races of a lane. An outcome that is not listed is forbidden. */
public final class LaneStress {
  private LaneStress() {}

  private static Lane oneSlot(int queueCapacity) {
    return Lane.builder("stress").limit(1).queueCapacity(queueCapacity).quotas(50, 0, 50).build();
  }

  private static void drain(Lane lane) {
    lane.shutdown();
    try {
      if (!lane.awaitTermination(Race.patienceNanos(), NANOSECONDS)) {
        throw new AssertionError("stuck: " + lane.stats());
      }
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  /** A post races with the worker that is about to find nothing and end. */
  @JCStressTest
  @Outcome(id = "1, 1, 2", expect = ACCEPTABLE, desc = "Each ran once, one after the other")
  @State
  public static class PostMeetsWorker {
    private final Lane lane = oneSlot(1);
    private int guardedByTheSlot;

    @Actor
    public void first(III_Result result) {
      lane.execute(
          () -> {
            result.r1++;
            guardedByTheSlot++;
          });
    }

    @Actor
    public void second(III_Result result) {
      lane.execute(
          () -> {
            result.r2++;
            guardedByTheSlot++;
          });
    }

    @Arbiter
    public void count(III_Result result) {
      drain(lane);
      result.r3 = guardedByTheSlot;
    }
  }

  /** A post races with the end of the work that has the slot. */
  @JCStressTest
  @Outcome(id = "2", expect = ACCEPTABLE, desc = "It ran once, and not beside the other")
  @State
  public static class PostMeetsRelease {
    private final Race race = new Race();
    private final Lane lane = oneSlot(1);
    private final CountDownLatch ran = new CountDownLatch(1);
    private int guardedByTheSlot;

    /** A pass ends as a task does, but on a thread that can be lined up with the post. */
    @Actor
    public void pass() {
      try (Slot _ = lane.enter()) {
        guardedByTheSlot++;
        race.start();
      } catch (InterruptedException e) {
        throw new AssertionError(e);
      }
    }

    @Actor
    public void post() {
      race.start();
      lane.execute(
          () -> {
            guardedByTheSlot++;
            ran.countDown();
          });
    }

    @Arbiter
    public void count(I_Result result) {
      try {
        // Before the shutdown, which would start a stranded task.
        if (!ran.await(Race.patienceNanos(), NANOSECONDS)) {
          throw new AssertionError("stranded: " + lane.stats());
        }
      } catch (InterruptedException e) {
        throw new AssertionError(e);
      }
      drain(lane);
      result.r1 = guardedByTheSlot;
    }
  }

  /** A post that waits for room races with the inline pass that frees it. */
  @JCStressTest
  @Outcome(id = "1, 1, 2", expect = ACCEPTABLE, desc = "Both passed, one after the other")
  @Outcome(id = "0, 1, 1", expect = ACCEPTABLE, desc = "The pass met a full lane")
  @State
  public static class WaitMeetsRelease {
    private final Race race = new Race();
    private final Lane lane = oneSlot(0);
    private int guardedByTheSlot;

    @Actor
    public void pass(III_Result result) {
      try (Slot _ = lane.enter()) {
        guardedByTheSlot++;
        result.r1 = 1;
        race.start();
      } catch (LaneRejectedException | InterruptedException refused) {
        result.r1 = 0;
      }
    }

    @Actor
    public void post(III_Result result) {
      Duration patience = Duration.ofNanos(Race.patienceNanos());
      long start = System.nanoTime();
      race.start();
      try {
        boolean accepted = lane.post(() -> guardedByTheSlot++, patience);
        // A lost wake-up would still be accepted, but only once the timeout has woken it.
        result.r2 = accepted && !Race.ranOut(start) ? 1 : 0;
      } catch (InterruptedException e) {
        throw new AssertionError(e);
      }
    }

    @Arbiter
    public void count(III_Result result) {
      drain(lane);
      result.r3 = guardedByTheSlot;
    }
  }

  /** Two posts race for the one place in the low quota. */
  @JCStressTest
  @Outcome(
      id = {"1, 0", "0, 1"},
      expect = ACCEPTABLE,
      desc = "Exactly one got it, and ran")
  @State
  public static class LastPlaceInQuota {
    private final Lane lane = oneSlot(2);
    private final CompletableFuture<Boolean> plug = new CompletableFuture<>();

    public LastPlaceInQuota() {
      lane.execute(plug::join);
    }

    @Actor
    public void first(II_Result result) {
      lane.band(Priority.LOW).tryExecute(() -> result.r1++);
    }

    @Actor
    public void second(II_Result result) {
      lane.band(Priority.LOW).tryExecute(() -> result.r2++);
    }

    @Arbiter
    public void count(II_Result result) {
      plug.complete(true);
      drain(lane);
    }
  }

  /** A post and its worker race with a forced shutdown. */
  @JCStressTest
  @Outcome(id = "1, 0, 0", expect = ACCEPTABLE, desc = "Ran, before the lane terminated")
  @Outcome(id = "0, 1, 0", expect = ACCEPTABLE, desc = "Refused")
  @Outcome(id = "0, 0, 1", expect = ACCEPTABLE, desc = "Handed back")
  @State
  public static class PostMeetsShutdown {
    private static final int TOO_LATE = -1;

    private final Race race = new Race();
    private final Lane lane = oneSlot(0);

    @Actor
    public void post(III_Result result) {
      race.start();
      try {
        lane.execute(() -> result.r1 += lane.isTerminated() ? TOO_LATE : 1);
      } catch (LaneRejectedException refused) {
        result.r2 = 1;
      }
    }

    @Actor
    public void stop(III_Result result) {
      race.start();
      result.r3 = lane.shutdownNow().size();
    }

    @Arbiter
    public void count(III_Result result) {
      drain(lane);
    }
  }

  /** A cancel races with the start of its task. */
  @JCStressTest
  @Outcome(id = "1, 1, 0", expect = ACCEPTABLE, desc = "Ran, and counted as completed")
  @Outcome(id = "0, 0, 1", expect = ACCEPTABLE, desc = "Never ran, and counted as cancelled")
  @State
  public static class CancelMeetsStart {
    private final Lane lane = oneSlot(1);
    private final CompletableFuture<Boolean> plug = new CompletableFuture<>();
    private final AtomicInteger runs = new AtomicInteger();
    private final Future<Integer> future;

    public CancelMeetsStart() {
      lane.execute(plug::join);
      future = lane.submit(runs::incrementAndGet);
    }

    @Actor
    public void start() {
      lane.setLimit(2);
    }

    @Actor
    public void cancel() {
      future.cancel(true);
    }

    @Arbiter
    public void count(III_Result result) {
      plug.complete(true);
      drain(lane);
      result.r1 = runs.get();
      result.r2 = (int) lane.stats().completed() - 1;
      result.r3 = (int) lane.stats().cancelled();
    }
  }

  /** A timeout races with the start of a task that ends only when it is interrupted. */
  @JCStressTest
  @Outcome(id = "1, 0", expect = ACCEPTABLE, desc = "The future has the timeout; the slot is free")
  @State
  public static class TimeoutMeetsEnd {
    private final Lane lane = oneSlot(1);
    private final Slot plug = lane.enterAsync().join();
    private final CompletableFuture<Boolean> future =
        lane.submit(
            () -> {
              while (!Thread.interrupted()) {
                LockSupport.park();
              }
              return false;
            });

    @Actor
    public void start() {
      plug.close();
    }

    @Actor
    public void timeOut() {
      future.complete(true);
    }

    @Arbiter
    public void count(II_Result result) {
      drain(lane);
      result.r1 = future.join() ? 1 : 0;
      result.r2 = lane.stats().running();
    }
  }

  /** A caller gives up its wait for a slot just as it is granted one. */
  @JCStressTest
  @Outcome(id = "1, 0", expect = ACCEPTABLE, desc = "It got the slot, and closed it")
  @Outcome(id = "0, 1", expect = ACCEPTABLE, desc = "It gave up, and the lane took the slot back")
  @State
  public static class GrantMeetsCancel {
    private final Race race = new Race();
    private final Lane lane = oneSlot(1);
    private final Slot plug = lane.enterAsync().join();
    private final CompletableFuture<Slot> entry = lane.enterAsync();

    @Actor
    public void grant() {
      race.start();
      plug.close();
    }

    @Actor
    public void giveUp() {
      race.start();
      if (!entry.cancel(false)) {
        entry.join().close();
      }
    }

    @Arbiter
    public void count(II_Result result) {
      drain(lane);
      result.r1 = (int) lane.stats().completed() - 1;
      result.r2 = (int) lane.stats().cancelled();
    }
  }
}
