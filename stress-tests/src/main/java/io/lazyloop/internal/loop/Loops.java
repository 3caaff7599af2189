package io.lazyloop.internal.loop;

import java.util.List;

/** Real loops that no carrier serves: a test's own thread is their holder. */
public final class Loops {
  private static final Settings SETTINGS = new Settings(1, 2_000_000, 0, 4);
  private static final Scheduler SHARED = scheduler(new ParkingIo());

  private Loops() {}

  /** A scheduler of one loop, which is never started. */
  public static Scheduler scheduler(LoopIo io) {
    return new Scheduler(SETTINGS, List.of(io));
  }

  /** Much cheaper than a scheduler, for a test that needs no watchdog. */
  public static Loop loop(LoopIo io) {
    return new Loop(0, SHARED, io, SETTINGS);
  }

  /** A carrier that has just begun a slice on a loop. */
  static Carrier inSlice(Loop loop, Runnable task) {
    Carrier carrier = new Carrier(SHARED, SHARED.threadGroup(), 0);
    carrier.loop = loop;
    carrier.task = task;
    carrier.ticket = loop.token.open();
    return carrier;
  }

  /** Has a completion queue a task, as it would a green thread's. */
  public static void prepare(Completion completion, Runnable task, Loop loop) {
    completion.prepare(task, loop);
  }

  /** Runs what a loop has queued. */
  public static void runQueued(Loop loop) {
    runQueued(loop.queue);
  }

  static void runQueued(RunQueue queue) {
    while (!queue.isEmpty()) {
      queue.refill();
      Runnable task = queue.hasNext() ? queue.takeNext() : queue.take();
      if (task != null) {
        task.run();
      }
    }
  }
}
