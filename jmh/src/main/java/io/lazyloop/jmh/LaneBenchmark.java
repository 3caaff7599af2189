package io.lazyloop.jmh;

import io.lazyloop.Lane;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** The cost of a task, from its post to its end, on a lane and on a virtual thread of its own. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@SuppressWarnings("NullAway.Init") // JMH calls the set-up first.
public class LaneBenchmark {
  private static final int TASKS = 10_000;

  @Param({"lane", "threadPerTask"})
  public String executor;

  /** The kind of thread that posts the tasks. */
  @Param({"virtual", "platform"})
  public String poster;

  private ExecutorService service;

  @Setup
  public void open() {
    service =
        switch (executor) {
          // Wide enough that neither executor holds any task back.
          case "lane" -> Lane.builder("benchmark").limit(TASKS).queueCapacity(TASKS).build();
          case "threadPerTask" -> Executors.newVirtualThreadPerTaskExecutor();
          default -> throw new IllegalArgumentException("no such executor: " + executor);
        };
  }

  @TearDown
  public void close() {
    service.close();
  }

  @Benchmark
  @OperationsPerInvocation(TASKS)
  public void neverBlocks() throws InterruptedException {
    CountDownLatch ended = new CountDownLatch(TASKS);
    postAll(ended::countDown);
    ended.await();
  }

  /** The worst case for a lane: all tasks are blocked at once, so no thread is used twice. */
  @Benchmark
  @OperationsPerInvocation(TASKS)
  public void allBlockTogether() throws InterruptedException {
    CountDownLatch started = new CountDownLatch(TASKS);
    runBlocking(
        () -> {
          started.countDown();
          started.await();
        });
  }

  @Benchmark
  @OperationsPerInvocation(TASKS)
  public void sleeps() throws InterruptedException {
    runBlocking(() -> Thread.sleep(1));
  }

  private interface Wait {
    void run() throws InterruptedException;
  }

  private void runBlocking(Wait wait) throws InterruptedException {
    CountDownLatch ended = new CountDownLatch(TASKS);
    postAll(
        () -> {
          try {
            wait.run();
          } catch (InterruptedException e) {
            throw new IllegalStateException(e);
          }
          ended.countDown();
        });
    ended.await();
  }

  private void postAll(Runnable task) {
    Runnable posts =
        () -> {
          for (int i = 0; i < TASKS; i++) {
            service.execute(task);
          }
        };
    switch (poster) {
      case "virtual" -> Thread.startVirtualThread(posts);
      case "platform" -> posts.run();
      default -> throw new IllegalArgumentException("no such poster: " + poster);
    }
  }
}
