package io.lazyloop.jmh.library;

import io.lazyloop.Lane;
import io.lazyloop.Tuner;
import io.lazyloop.testkit.SimulatedBackend;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/**
 * Runs tuned lanes beside fixed ones in real time, and prints the figures of docs/results.md. The
 * tasks mostly sleep, so all the lanes can run at once and meet the same disturbances.
 */
public final class TunerMeasurement {
  private static final long TASK_NANOS = 4_000_000;
  private static final Duration SETTLE = Duration.ofSeconds(28);
  private static final Duration MEASURE = Duration.ofSeconds(12);
  private static final double[] FIXED_SHARES = {0.7, 1, 1.4};

  private record Workload(String name, int best, Supplier<Runnable> newTask) {}

  private TunerMeasurement() {}

  public static void main(String[] args) throws InterruptedException {
    List<Contest> contests = List.of(new Contest(ioBound(10)), new Contest(contended(10)));
    measure(contests);
    contests.get(0).change(contended(3));
    contests.get(1).change(ioBound(30));
    measure(contests);
  }

  private static void measure(List<Contest> contests) throws InterruptedException {
    Thread.sleep(SETTLE);
    contests.forEach(contest -> contest.all.forEach(FloodedLane::completedSinceLast));
    Thread.sleep(MEASURE);
    contests.forEach(Contest::print);
  }

  /** Each task waits for a device that serves so many at once. */
  private static Workload ioBound(int parallelism) {
    return new Workload(
        "I/O-bound",
        parallelism,
        () -> {
          Semaphore device = new Semaphore(parallelism);
          return () -> {
            device.acquireUninterruptibly();
            sleep(TASK_NANOS);
            device.release();
          };
        });
  }

  /** Each task takes the longer the more there are, as in the simulation. */
  private static Workload contended(int best) {
    var perSecond = SimulatedBackend.contended(best);
    return new Workload(
        "contended",
        best,
        () -> {
          AtomicInteger inside = new AtomicInteger();
          return () -> {
            int running = inside.incrementAndGet();
            double slowdown =
                running * perSecond.applyAsDouble(1) / perSecond.applyAsDouble(running);
            sleep((long) (TASK_NANOS * slowdown));
            inside.decrementAndGet();
          };
        });
  }

  private static void sleep(long nanos) {
    long end = System.nanoTime() + nanos;
    for (long left = nanos; left > 0; left = end - System.nanoTime()) {
      LockSupport.parkNanos(left);
    }
  }

  /**
   * Fixed lanes around the best limit, and tuned ones that start ten times too low and too high.
   */
  private static final class Contest {
    final List<FloodedLane> all = new ArrayList<>();
    private Workload workload;

    Contest(Workload first) {
      workload = first;
      for (int i = 0; i < FIXED_SHARES.length; i++) {
        all.add(new FloodedLane(1));
      }
      for (int start : new int[] {first.best() / 10, first.best() * 10}) {
        all.add(new FloodedLane(start));
        var _ = Tuner.between(1, 1000).start(all.getLast().lane);
      }
      change(first);
      all.forEach(lane -> Thread.startVirtualThread(lane::flood));
    }

    void change(Workload next) {
      workload = next;
      all.forEach(lane -> lane.task = next.newTask().get());
      for (int i = 0; i < FIXED_SHARES.length; i++) {
        all.get(i).lane.setLimit((int) Math.round(next.best() * FIXED_SHARES[i]));
      }
    }

    void print() {
      long[] completed = all.stream().mapToLong(FloodedLane::completedSinceLast).toArray();
      long bestFixed = Math.max(completed[0], Math.max(completed[1], completed[2]));
      System.out.printf("%s, best near %d%n", workload.name(), workload.best());
      for (int i = 0; i < completed.length; i++) {
        System.out.printf(
            "  %-14s limit %4d  %6d/s  %.2f of the best fixed%n",
            i < FIXED_SHARES.length ? "fixed" : "tuned from " + all.get(i).firstLimit,
            all.get(i).lane.stats().limit(),
            completed[i] / MEASURE.toSeconds(),
            (double) completed[i] / bestFixed);
      }
    }
  }

  private static final class FloodedLane {
    final Lane lane;
    final int firstLimit;

    /** Written by the main thread. */
    volatile Runnable task = () -> {};

    private long completed;

    FloodedLane(int limit) {
      firstLimit = limit;
      lane = Lane.builder("measured").limit(limit).queueCapacity(64).build();
    }

    void flood() {
      try {
        while (true) {
          lane.post(() -> task.run());
        }
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }

    long completedSinceLast() {
      long before = completed;
      completed = lane.stats().completed();
      return completed - before;
    }
  }
}
