package io.lazyloop.testkit;

import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.PriorityQueue;
import java.util.SplittableRandom;
import java.util.function.IntToDoubleFunction;
import java.util.function.ToDoubleFunction;

/**
 * A backend on a simulated clock, called through a limit. It follows each call, so calls have
 * latencies and can fail. Its fields may be changed between runs.
 */
public final class SimulatedBackend {
  public static final long MILLI = 1_000_000;
  public static final long SECOND = 1000 * MILLI;
  public static final int UNLIMITED = 1_000_000;

  /** What sets the limit. */
  public interface Limiter {
    int limit();

    /** Returns the time until the next tick. */
    default long tick(long now) {
      return SECOND;
    }

    default void ended(long start, long nanos, int runningAtStart, boolean failed) {}
  }

  /** What happened during one run. */
  public record Figures(
      double perSecond, double failedShare, double latencyMillis, int lowest, int highest) {}

  private record Call(long start, int runningAtStart, long end, boolean served, boolean failed) {}

  /** How many calls it serves at once. */
  public int width;

  public ToDoubleFunction<SplittableRandom> serviceMillis = around(20, 0.1);

  /** How long a call beyond the width takes to fail. If this is 0, such calls queue. */
  public double refusalMillis;

  /** The share of served calls that fail. */
  public double errorShare;

  /** Above 0, calls slow each other by the universal scalability law, and this many do best. */
  public int bestUnderContention;

  /** How many callers there are, each calling again at once. */
  public int callers = UNLIMITED;

  /** Above 0, calls arrive at random at this rate instead, and up to 1,000 wait for the limit. */
  public double arrivalsPerSecond;

  public int running;
  public long completed;
  public long failed;

  private final SplittableRandom random;
  private final PriorityQueue<Call> ending =
      new PriorityQueue<>(Comparator.comparingLong(Call::end));
  private final Deque<Call> queued = new ArrayDeque<>();
  private Limiter limiter = () -> UNLIMITED;
  private long now;
  private long nextTick;
  private long nextArrival;
  private long frozenUntil;
  private int arrived;
  private int serving;

  public SimulatedBackend(int width, long seed) {
    this.width = width;
    random = new SplittableRandom(seed);
  }

  /** Log-normal times with this mean. */
  public static ToDoubleFunction<SplittableRandom> around(double millis, double sigma) {
    return random -> millis * Math.exp(sigma * random.nextGaussian() - sigma * sigma / 2);
  }

  /** Calls a second for tasks of 5 ms that slow each other, by the universal scalability law. */
  public static IntToDoubleFunction contended(int best) {
    double serial = 0.02;
    double crosstalk = (1 - serial) / ((double) best * best);
    return n -> n / 0.005 / (1 + serial * (n - 1) + crosstalk * n * (n - 1));
  }

  public void limitBy(Limiter limiter) {
    this.limiter = limiter;
  }

  public int limit() {
    return limiter.limit();
  }

  /** Lets no call end for a while, as a collector's pause in the backend would. */
  public void freeze(double seconds) {
    frozenUntil = now + (long) (seconds * SECOND);
  }

  /** Stops the whole process for a while: no call ends, and the limiter gets no tick. */
  public void pause(double seconds) {
    now += (long) (seconds * SECOND);
    frozenUntil = Math.max(frozenUntil, now);
    nextTick = Math.max(nextTick, now);
  }

  /** Runs with calls that take {@code factor} times as long at first, and speed up steadily. */
  public void warmUp(double factor, double seconds) {
    ToDoubleFunction<SplittableRandom> warm = serviceMillis;
    long end = now + (long) (seconds * SECOND);
    serviceMillis = r -> warm.applyAsDouble(r) * Math.pow(factor, (end - now) / seconds / SECOND);
    run(seconds);
    serviceMillis = warm;
  }

  public Figures run(double seconds) {
    long end = now + (long) (seconds * SECOND);
    long completedBefore = completed;
    long failedBefore = failed;
    double latencyNanos = 0;
    int lowest = limit();
    int highest = lowest;
    while (now < end) {
      admit();
      long nextEnd = ending.isEmpty() ? end : Math.max(frozenUntil, ending.element().end());
      long arrival = arrivalsPerSecond > 0 ? Math.max(now, nextArrival) : end;
      now = Math.min(Math.min(end, nextTick), Math.min(nextEnd, arrival));
      if (now == nextTick) {
        nextTick = now + limiter.tick(now);
      } else if (now == nextEnd && now < end) {
        Call call = ending.remove();
        latencyNanos += call.failed() ? 0 : now - call.start();
        finish(call);
      } else if (now < end) {
        arrived = Math.min(1000, arrived + 1);
        nextArrival = now + (long) (random.nextExponential() * SECOND / arrivalsPerSecond);
      }
      lowest = Math.min(lowest, limit());
      highest = Math.max(highest, limit());
    }
    double successes = (double) (completed - completedBefore);
    double failures = (double) (failed - failedBefore);
    return new Figures(
        successes / seconds,
        failures / Math.max(1, successes + failures),
        latencyNanos / Math.max(1, successes) / MILLI,
        lowest,
        highest);
  }

  private void finish(Call call) {
    running--;
    serving -= call.served() ? 1 : 0;
    failed += call.failed() ? 1 : 0;
    completed += call.failed() ? 0 : 1;
    limiter.ended(call.start(), now - call.start(), call.runningAtStart(), call.failed());
  }

  private void admit() {
    while (serving < width && !queued.isEmpty()) {
      serve(queued.remove());
    }
    while (running < limit() && (arrivalsPerSecond > 0 ? arrived > 0 : running < callers)) {
      arrived = Math.max(0, arrived - 1);
      Call call = new Call(now, ++running, 0, false, false);
      if (serving < width) {
        serve(call);
      } else if (refusalMillis == 0) {
        queued.add(call);
      } else {
        ending.add(new Call(now, running, after(around(refusalMillis, 0.1), 1), false, true));
      }
    }
  }

  private void serve(Call call) {
    serving++;
    double slowdown = 1;
    if (bestUnderContention > 0) {
      var perSecond = contended(bestUnderContention);
      slowdown = serving * perSecond.applyAsDouble(1) / perSecond.applyAsDouble(serving);
    }
    boolean fails = random.nextDouble() < errorShare;
    ending.add(
        new Call(call.start(), call.runningAtStart(), after(serviceMillis, slowdown), true, fails));
  }

  private long after(ToDoubleFunction<SplittableRandom> millis, double slowdown) {
    return now + 1 + (long) (millis.applyAsDouble(random) * slowdown * MILLI);
  }
}
