package io.lazyloop.jmh.parity;

import static io.lazyloop.jmh.parity.Program.expect;
import static io.lazyloop.jmh.parity.Stopwatch.median;
import static io.lazyloop.jmh.parity.Stopwatch.medianOnCaller;
import static io.lazyloop.jmh.parity.Threads.VIRTUAL;
import static io.lazyloop.jmh.parity.Threads.onVirtual;
import static io.lazyloop.jmh.parity.Threads.repeat;

import io.lazyloop.jmh.parity.Threads.Action;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.locks.ReentrantLock;

/** Programs whose past is a poor guide to their next step, so that the policy's forecasts miss. */
final class EdgePrograms {
  private static final int CPUS = Runtime.getRuntime().availableProcessors();

  static final List<Program> ALL =
      List.of(
          new Program(
              "edges.rare-overlap",
              "After 200 quick calls to a worker, a thread shares 600 µs with it: that step.",
              EdgePrograms::rareOverlap),
          new Program(
              "edges.rare-fan-out",
              "After 200 lookups on 2 threads each, a thread starts 2 of 400 µs: that step.",
              EdgePrograms::rareFanOut),
          new Program(
              "edges.mixed-batch",
              "Of 48 threads, every fourth computes for 3 ms, and the rest sleep 4 times for 3 ms.",
              () -> medianOnCaller(() -> onVirtual(48, EdgePrograms::computeOrWait))),
          new Program(
              "edges.compute-then-save",
              "16 jobs compute for 3 ms, then make 3 calls on one locked connection: a job's median.",
              EdgePrograms::computeThenSave),
          new Program(
              "edges.chunks-beside-chat",
              "A worker is given 10 chunks of 1 ms in turn, while 4 pairs of threads trade messages.",
              EdgePrograms::chunksBesideChat),
          new Program(
              "edges.first-result",
              "After 8 tasks of 3 ms, 2 tasks per CPU of 80 ms start: the time to the first result.",
              EdgePrograms::firstResult),
          new Program(
              "edges.behind-rare-call",
              "A quiet server gets a rare call of 1 ms: a quick call on another connection meanwhile.",
              EdgePrograms::behindRareCall),
          new Program(
              "edges.quiet-then-burst",
              "After 20 ms of quick calls, a quiet server gets 4 calls of 250 µs at once: those.",
              EdgePrograms::quietThenBurst),
          new Program(
              "edges.rare-rendezvous",
              "After a pause of 1 ms, 10 values go there and back through SynchronousQueues.",
              () -> medianAfter(() -> Thread.sleep(1), () -> SyncPrograms.rendezvous(10))),
          new Program(
              "edges.two-phase",
              "Every 2 ms, a thread asks 24 shards, and then fetches from one of them.",
              EdgePrograms::twoPhase),
          new Program(
              "edges.quick-before-slow",
              "Every 2 ms, a client sends 8 quick calls and then 2 of 400 µs: the quick replies.",
              EdgePrograms::quickBeforeSlow));

  private EdgePrograms() {}

  /** The caller's habit says that it waits after waking the worker, and this time it goes on. */
  private static double rareOverlap() throws InterruptedException {
    var worker = new Worker();
    return medianAfter(
        () -> repeat(200, () -> worker.call(2)),
        () -> {
          worker.requests.put(300);
          Compute.micros(300);
          expect(worker.replies.take(), 300);
        });
  }

  /** The family says that its threads are brief, so that one can wait behind the other. */
  private static double rareFanOut() throws InterruptedException {
    return medianAfter(
        () -> repeat(200, () -> onVirtual(2, _ -> Compute.micros(2))),
        () -> onVirtual(2, _ -> Compute.micros(400)));
  }

  /** The threads that only wait have siblings that compute, and so may wait for a core. */
  private static void computeOrWait(int index) throws Exception {
    if (index % 4 == 0) {
      Compute.micros(3000);
    } else {
      repeat(4, () -> Thread.sleep(3));
    }
  }

  /** A job is still expected to compute when it holds the lock and has only replies to read. */
  private static double computeThenSave() throws Exception {
    var store = new Connection(Connection.answer(Compute::micros));
    var lock = new ReentrantLock();
    var watch = new Stopwatch();
    while (watch.isRunning()) {
      long startNanos = System.nanoTime();
      onVirtual(
          16,
          _ -> {
            Compute.micros(3000);
            lock.lock();
            try {
              repeat(3, () -> store.call(5));
            } finally {
              lock.unlock();
            }
            watch.recordSince(startNanos);
          });
    }
    return watch.millis(50);
  }

  /** Short threads go ahead of one that computes, and these seldom leave a loop dry. */
  private static double chunksBesideChat() throws InterruptedException {
    for (int i = 0; i < 4; i++) {
      var partner = new Worker();
      Threads.start(
          () -> {
            while (true) {
              repeat(50, () -> partner.call(10));
              // Without a pause, the pairs could keep stock from ever starting another thread.
              Thread.sleep(1);
            }
          });
    }
    var worker = new Worker();
    return median(() -> repeat(10, () -> worker.call(1000)));
  }

  /** The short tasks teach growth a short interval, so later tasks take cores from the first. */
  private static double firstResult() throws Exception {
    var watch = new Stopwatch();
    var results = new ExecutorCompletionService<Integer>(VIRTUAL);
    int tasks = 2 * CPUS;
    while (watch.isRunning()) {
      onVirtual(8, _ -> Compute.micros(3000));
      long startNanos = System.nanoTime();
      repeat(
          tasks,
          () -> {
            var _ = results.submit(() -> Compute.micros(80_000), 1);
          });
      expect(results.take().get(), 1);
      watch.recordSince(startNanos);
      repeat(tasks - 1, () -> expect(results.take().get(), 1));
    }
    return watch.millis(50);
  }

  /** The quick calls use up the standby's looks, and the slow one ends before it is a stall. */
  private static double behindRareCall() throws Exception {
    List<Connection> clients = Connection.open(2, Connection.answer(Compute::micros));
    var watch = new Stopwatch();
    while (watch.isRunning()) {
      trickle(clients);
      clients.getFirst().send(1000);
      Thread.sleep(Duration.ofNanos(100_000));
      watch.time(() -> clients.getLast().call(2));
      expect(clients.getFirst().receive(), 1000);
    }
    return watch.millis(50);
  }

  /** The light load gathers every descriptor on one loop, and then the burst needs all cores. */
  private static double quietThenBurst() throws Exception {
    List<Connection> clients = Connection.open(4, Connection.answer(Compute::micros));
    var watch = new Stopwatch();
    while (watch.isRunning()) {
      trickle(clients);
      watch.time(
          () -> {
            sendAll(clients, 250);
            receiveAll(clients, 250);
          });
    }
    return watch.millis(50);
  }

  /** Many events on quiet connections look like a flood of requests, but one caller awaits them. */
  private static double twoPhase() throws Exception {
    List<Connection> shards = Connection.open(24, Connection.answer(Compute::micros));
    return medianAfter(
        () -> Thread.sleep(2),
        () -> {
          sendAll(shards, 1);
          receiveAll(shards, 1);
          shards.getFirst().call(1);
        });
  }

  /** The quick replies are left to a batch, which slices too short to count as long hold up. */
  private static double quickBeforeSlow() throws Exception {
    int port = Connection.answer(Compute::micros);
    List<Connection> quick = Connection.open(8, port);
    List<Connection> slow = Connection.open(2, port);
    var watch = new Stopwatch();
    while (watch.isRunning()) {
      Thread.sleep(2);
      watch.time(
          () -> {
            sendAll(quick, 1);
            sendAll(slow, 400);
            receiveAll(quick, 1);
          });
      receiveAll(slow, 400);
    }
    return watch.millis(50);
  }

  /** As {@link Stopwatch#median}, with an untimed action before each step. */
  private static double medianAfter(Action untimed, Action step) throws InterruptedException {
    var watch = new Stopwatch();
    Threads.start(
            () -> {
              while (watch.isRunning()) {
                untimed.run();
                watch.time(step);
              }
            })
        .join();
    return watch.millis(50);
  }

  /** Makes quick calls on each connection in turn, with pauses, for about 20 ms. */
  private static void trickle(List<Connection> clients) throws Exception {
    for (int i = 0; i < 120; i++) {
      clients.get(i % clients.size()).call(2);
      Thread.sleep(Duration.ofNanos(100_000));
    }
  }

  private static void sendAll(List<Connection> connections, int micros) throws IOException {
    for (Connection connection : connections) {
      connection.send(micros);
    }
  }

  private static void receiveAll(List<Connection> connections, int micros) throws IOException {
    for (Connection connection : connections) {
      expect(connection.receive(), micros);
    }
  }

  /** A virtual thread that computes for as many microseconds as it is sent, until the JVM ends. */
  private static final class Worker {
    final BlockingQueue<Integer> requests = new ArrayBlockingQueue<>(1);
    final BlockingQueue<Integer> replies = new ArrayBlockingQueue<>(1);

    Worker() {
      Threads.start(
          () -> {
            while (true) {
              int micros = requests.take();
              Compute.micros(micros);
              replies.put(micros);
            }
          });
    }

    void call(int micros) throws InterruptedException {
      requests.put(micros);
      expect(replies.take(), micros);
    }
  }
}
