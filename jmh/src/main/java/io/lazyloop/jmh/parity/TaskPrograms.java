package io.lazyloop.jmh.parity;

import static io.lazyloop.jmh.parity.Program.expect;
import static io.lazyloop.jmh.parity.Stopwatch.median;
import static io.lazyloop.jmh.parity.Stopwatch.medianOnCaller;
import static io.lazyloop.jmh.parity.Threads.VIRTUAL;
import static io.lazyloop.jmh.parity.Threads.onPlatform;
import static io.lazyloop.jmh.parity.Threads.onVirtual;
import static io.lazyloop.jmh.parity.Threads.repeat;

import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Computing that is divided among threads. */
final class TaskPrograms {
  static final List<Program> ALL =
      List.of(
          fanOut(2, 500),
          fanOut(16, 50),
          fanOut(256, 20),
          fanOut(10_000, 1),
          pipeline(2, 1, 100),
          pipeline(4, 16, 10),
          pipeline(16, 4, 2),
          new Program(
              "tasks.tree",
              "Threads split in two and join, down to 256 leaves of 20 µs.",
              () -> median(() -> split(8))),
          new Program(
              "tasks.overlap",
              "A thread starts a helper of 300 µs, computes as long itself, and joins it.",
              () -> median(TaskPrograms::overlap)),
          new Program(
              "tasks.future-chain",
              "One chain of 500 asynchronous CompletableFuture stages of 2 µs.",
              () -> median(() -> expect(chain(500, 2).join(), 500))),
          new Program(
              "tasks.future-graph",
              "50 chains of 10 stages of 20 µs, combined into one result.",
              () -> median(TaskPrograms::combinedChains)),
          new Program(
              "tasks.batch",
              "The main thread gives an executor 16 tasks of 10 ms.",
              () -> medianOnCaller(() -> submitAll(16, () -> Compute.micros(10_000)))),
          new Program(
              "tasks.batch-sort",
              "The main thread gives an executor 32 tasks that each fill and sort an array.",
              () -> medianOnCaller(() -> submitAll(32, TaskPrograms::sort))),
          new Program(
              "tasks.parallel-stream",
              "8 threads each run a parallel stream of 32 elements of 20 µs.",
              () -> median(() -> onVirtual(8, _ -> parallelStream()))),
          new Program(
              "tasks.uuids",
              "50 threads each make 100 random UUIDs.",
              () -> median(() -> onVirtual(50, _ -> repeat(100, UUID::randomUUID)))),
          new Program(
              "tasks.burst",
              "4 platform threads each start 500 virtual threads of 2 µs, and join them.",
              () -> medianOnCaller(() -> onPlatform(4, _ -> computeOn(500, 2)))),
          new Program(
              "tasks.burst-after-idle",
              "After a sleep of 5 ms, the main thread starts 32 threads of 50 µs and joins them.",
              TaskPrograms::burstAfterIdle),
          new Program(
              "tasks.call-from-platform",
              "The main thread starts a virtual thread of 20 µs and joins it, 100 times.",
              () -> medianOnCaller(() -> repeat(100, () -> computeOn(1, 20)))),
          new Program(
              "tasks.call-to-platform",
              "16 threads each wait for 20 tasks of 20 µs on a pool of 2 platform threads.",
              TaskPrograms::callPlatformPool));

  private TaskPrograms() {}

  private static Program fanOut(int width, int micros) {
    return new Program(
        "tasks.fan-out-" + width,
        "A thread starts " + width + " threads of " + micros + " µs, and joins them.",
        () -> median(() -> computeOn(width, micros)));
  }

  private static void computeOn(int threads, int micros) throws InterruptedException {
    onVirtual(threads, _ -> Compute.micros(micros));
  }

  private static Program pipeline(int stages, int capacity, int micros) {
    return new Program(
        "tasks.pipeline-" + stages,
        "200 items pass " + stages + " stages of " + micros + " µs, in queues of " + capacity + ".",
        () -> median(() -> runPipeline(stages, capacity, micros)));
  }

  private static void runPipeline(int stages, int capacity, int micros)
      throws InterruptedException {
    List<BlockingQueue<Integer>> queues =
        Stream.<BlockingQueue<Integer>>generate(() -> new ArrayBlockingQueue<>(capacity))
            .limit(stages - 1)
            .toList();
    onVirtual(
        stages,
        stage -> {
          for (int item = 0; item < 200; item++) {
            if (stage > 0) {
              expect(queues.get(stage - 1).take(), item);
            }
            Compute.micros(micros);
            if (stage < stages - 1) {
              queues.get(stage).put(item);
            }
          }
        });
  }

  private static void split(int depth) throws InterruptedException {
    if (depth == 0) {
      Compute.micros(20);
    } else {
      onVirtual(2, _ -> split(depth - 1));
    }
  }

  private static void overlap() throws InterruptedException {
    Thread helper = Threads.start(() -> Compute.micros(300));
    Compute.micros(300);
    helper.join();
  }

  private static CompletableFuture<Integer> chain(int stages, int micros) {
    CompletableFuture<Integer> last = CompletableFuture.completedFuture(0);
    for (int i = 0; i < stages; i++) {
      last =
          last.thenApplyAsync(
              count -> {
                Compute.micros(micros);
                return count + 1;
              },
              VIRTUAL);
    }
    return last;
  }

  private static void combinedChains() {
    CompletableFuture<Integer> sum = chain(10, 20);
    for (int i = 1; i < 50; i++) {
      sum = sum.thenCombineAsync(chain(10, 20), Integer::sum, VIRTUAL);
    }
    expect(sum.join(), 500);
  }

  private static void submitAll(int count, Runnable task) throws Exception {
    try (var executor = Executors.newVirtualThreadPerTaskExecutor()) {
      repeat(count, () -> executor.execute(task));
    }
  }

  private static void sort() {
    Arrays.sort(new SplittableRandom(1).longs(20_000).toArray());
  }

  private static void parallelStream() {
    IntStream.range(0, 32).parallel().forEach(_ -> Compute.micros(20));
  }

  private static double burstAfterIdle() throws Exception {
    var watch = new Stopwatch();
    while (watch.isRunning()) {
      Thread.sleep(5);
      watch.time(() -> computeOn(32, 50));
    }
    return watch.millis(50);
  }

  private static double callPlatformPool() throws InterruptedException {
    try (var pool = Executors.newFixedThreadPool(2)) {
      return median(
          () -> onVirtual(16, _ -> repeat(20, () -> pool.submit(() -> Compute.micros(20)).get())));
    }
  }
}
