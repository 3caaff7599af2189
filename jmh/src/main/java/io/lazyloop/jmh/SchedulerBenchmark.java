package io.lazyloop.jmh;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;

/** Starting, switching and timing threads. An invocation is long enough to hide its own set-up. */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
public class SchedulerBenchmark {
  private static final int CHILDREN = 1_000;
  private static final int YIELDERS = 64;
  private static final int YIELDS = 1_000;
  private static final int ROUND_TRIPS = 5_000;
  private static final int SLEEPERS = 500;
  private static final int SLEEPS = 40;

  /** An operation is the life of an empty thread, started by another of its kind. */
  @Benchmark
  @OperationsPerInvocation(CHILDREN)
  public void spawn(Crew crew) {
    ThreadFactory factory = crew.factory();
    crew.run(
        1,
        _ -> {
          var finished = new CountDownLatch(CHILDREN);
          Runnable child = finished::countDown;
          for (int i = 0; i < CHILDREN; i++) {
            factory.newThread(child).start();
          }
          finished.await();
        });
  }

  @Benchmark
  @OperationsPerInvocation(YIELDERS * YIELDS)
  @SuppressWarnings("ThreadPriorityCheck") // Yielding is what is measured.
  public void yielding(Crew crew) {
    crew.run(
        YIELDERS,
        _ -> {
          for (int i = 0; i < YIELDS; i++) {
            Thread.yield();
          }
        });
  }

  /** An operation is a round trip: two hand-overs. */
  @Benchmark
  @OperationsPerInvocation(ROUND_TRIPS)
  public void pingPong(Crew crew) {
    Semaphore[] turns = {new Semaphore(1), new Semaphore(0)};
    crew.run(
        2,
        player -> {
          for (int i = 0; i < ROUND_TRIPS; i++) {
            turns[player].acquire();
            turns[1 - player].release();
          }
        });
  }

  /** As {@link #pingPong}, but each wait arms a timer and cancels it. */
  @Benchmark
  @OperationsPerInvocation(ROUND_TRIPS)
  public void timedWait(Crew crew) {
    Semaphore[] turns = {new Semaphore(1), new Semaphore(0)};
    crew.run(
        2,
        player -> {
          for (int i = 0; i < ROUND_TRIPS; i++) {
            if (!turns[player].tryAcquire(30, TimeUnit.SECONDS)) {
              throw new TimeoutException("a wake-up was lost");
            }
            turns[1 - player].release();
          }
        });
  }

  /** An operation is a sleep of 1 ms. Only its CPU time means much. */
  @Benchmark
  @OperationsPerInvocation(SLEEPERS * SLEEPS)
  public void sleep(Crew crew) {
    crew.run(
        SLEEPERS,
        _ -> {
          for (int i = 0; i < SLEEPS; i++) {
            Thread.sleep(1);
          }
        });
  }
}
