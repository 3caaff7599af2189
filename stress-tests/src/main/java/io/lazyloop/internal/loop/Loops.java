package io.lazyloop.internal.loop;

import io.lazyloop.internal.machine.JvmMachine;
import io.lazyloop.internal.relief.ReliefService;
import io.lazyloop.internal.sync.Parker;
import io.lazyloop.internal.sync.RunQueue;
import java.util.Collections;

/** Real loops that no carrier serves: a test's own thread is their holder. */
public final class Loops {
  public static final JvmMachine MACHINE = new JvmMachine(false, false);
  private static final Scheduler SHARED = service(1, new ParkingIo()).scheduler;

  private Loops() {}

  public static Settings settings(int loops) {
    return new Settings(loops, loops, 2_000_000, 4);
  }

  /** A scheduler and its relief, which are never started. */
  public static ReliefService service(int loops, LoopIo io) {
    return new ReliefService(settings(loops), MACHINE, Collections.nCopies(loops, io));
  }

  /** Much cheaper than a scheduler, for a test that needs no other loop and no watchdog. */
  public static Loop loop(LoopIo io) {
    return new Loop(0, SHARED, io);
  }

  /** A thread whose slices run this task. */
  public static GreenThread thread(Runnable task) {
    GreenThread thread = SHARED.newThread();
    thread.bind(task);
    return thread;
  }

  /** A carrier that has just begun a slice on a loop. */
  static Carrier inSlice(Loop loop, GreenThread thread) {
    Carrier carrier = new Carrier(SHARED, 0, new Delays());
    carrier.open(loop, 0);
    carrier.mount(thread);
    return carrier;
  }

  /** Has a loop sleep in its poller, as it does when it has run dry. */
  public static void sleep(Loop loop) {
    loop.sleep(Parker.FOREVER, 1);
  }

  /** Runs what a loop has queued. */
  public static void runQueued(Loop loop) {
    runQueued(loop.tasks.ready);
  }

  static void runQueued(RunQueue queue) {
    while (!queue.isEmpty()) {
      queue.refill();
      Runnable task = queue.take();
      if (task != null) {
        task.run();
      }
    }
  }
}
