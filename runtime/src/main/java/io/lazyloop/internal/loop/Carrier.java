package io.lazyloop.internal.loop;

import static java.util.Objects.requireNonNull;

import io.lazyloop.bridge.Syscalls;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A platform thread that runs slices: for a loop, or as a spare for the long runners that the loops
 * have set aside. A green thread must look its carrier up again after anything that may unmount it.
 */
@SuppressWarnings({"ThreadPriorityCheck", "ReferenceEquality"}) // this is the scheduler
public final class Carrier extends Thread {
  /** What the layer above keeps for each carrier. */
  public interface Attachment {
    /** Called by the carrier as it ends. */
    void release();
  }

  /** A thread that never has to wait yields after this long, at one of its operations. */
  private static final long BUDGET_NANOS = 500_000;

  private static final int OPERATIONS_PER_CLOCK_READ = 16;

  private final Scheduler scheduler;
  final Shift shift = new Shift();

  /**
   * The kernel's number for this thread, or 0 where none is needed. Written once, by this thread.
   */
  volatile int nativeId;

  /** The running task. Written by this thread; the watchdog reads it as a hint. */
  @Nullable Runnable task;

  /** Counts the slices run as a spare. Written by this thread. */
  volatile int spareSlice;

  /** When the last of those began. Written by this thread, for the lookout. */
  volatile long spareSliceStartNanos = System.nanoTime();

  /** When the slice began in which it was last relieved. Written by the watchdog, likewise. */
  volatile long relievedSliceStartNanos = spareSliceStartNanos;

  /** Watchdog. The {@code spareSlice} in which it found this carrier blocked. */
  int blockedSlice = -1;

  /** Watchdog. This spare's CPU time when it last looked. */
  long probedCpuNanos = -1;

  /** The mounted green thread's: the JDK has said that the call which follows will block. */
  public boolean expectsToBlock;

  /** The mounted green thread's: it was unmounted inside a call where stock never is. */
  public boolean resumedInCall;

  // The rest belongs to this thread and the green thread that it has mounted.
  Loop loop;
  long ticket;
  private boolean holding;
  private boolean waking;
  private @Nullable Runnable woken;
  private int operations;
  private int postTo = -1;
  @Nullable Completion awaited;
  private @Nullable Attachment attachment;

  Carrier(Scheduler scheduler, ThreadGroup group, int number) {
    super(group, null, "lazyloop-carrier-" + number, 0, false);
    this.scheduler = scheduler;
    loop = scheduler.loop(number % scheduler.loopCount());
    setDaemon(true);
    setContextClassLoader(ClassLoader.getSystemClassLoader());
  }

  /** The carrier under the caller, or null on a thread that is not lazyloop's. */
  public static @Nullable Carrier current() {
    return Jdk.platformThread() instanceof Carrier carrier ? carrier : null;
  }

  /** The same, but null on a bare carrier too, where another agent may be reading a class's jar. */
  public static @Nullable Carrier ofGreenThread() {
    Carrier carrier = current();
    return carrier == Thread.currentThread() ? null : carrier;
  }

  /**
   * Gives a claimed carrier a loop, whose token the caller holds, or with null the long runners.
   */
  void assign(@Nullable Loop assigned) {
    if (assigned != null) {
      assigned.carrier = this;
    }
    shift.assign(assigned);
    LockSupport.unpark(this);
    scheduler.relief.lookout.alert();
  }

  @Override
  public void run() {
    try {
      nativeId = scheduler.relief.needsNativeIds ? Syscalls.threadId() : 0;
    } catch (OutOfMemoryError ignored) {
      // The watchdog will be slower to judge this carrier, whose loop may already be waiting.
    }
    while (shift.awaitAssignment()) {
      Loop assigned = shift.loop();
      if (assigned != null) {
        serve(assigned);
        scheduler.relief.lastProgressNanos = System.nanoTime();
        scheduler.relief.lookout.alert();
      }
      try {
        if (assigned == null || !scheduler.relief.shouldRest()) {
          serveLongRunners(assigned == null);
        }
      } catch (OutOfMemoryError ignored) {
        // A carrier that ended here would count as working for ever.
      }
      shift.rest();
      scheduler.relief.carrierRests();
    }
    if (attachment != null) {
      attachment.release();
    }
  }

  /** Returns once this carrier has been relieved. */
  private void serve(Loop assigned) {
    loop = assigned;
    do {
      task = nextOf(assigned);
      holding = false;
      ticket = assigned.token.open();
      runTask();
    } while (hold());
  }

  private static Runnable nextOf(Loop loop) {
    while (true) {
      try {
        return loop.next();
      } catch (RuntimeException | Error outOfMemory) {
        // The loop must not die with its carrier, and what is queued may free the memory.
        Runnable queued = loop.queue.hasNext() ? loop.queue.takeNext() : loop.queue.take();
        if (queued != null) {
          return queued;
        }
        Jdk.pausePlatformThread(BUDGET_NANOS);
      }
    }
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // one writer
  private void serveLongRunners(boolean justAdded) {
    Relief relief = scheduler.relief;
    for (Runnable taken; (taken = relief.takeLongRunner(justAdded)) != null; justAdded = false) {
      long start = System.nanoTime();
      spareSliceStartNanos = start;
      task = taken;
      spareSlice++;
      Runnable ran = runTask();
      if (relief.spareSliceEnded(ran, start) && relief.shouldRest()) {
        return;
      }
    }
  }

  /** A wake-up and the thread that it wakes make one slice. Returns the task that ran last. */
  private Runnable runTask() {
    Runnable first = requireNonNull(task);
    waking = first instanceof WakeUp;
    runCaught();
    waking = false;
    Runnable next = woken;
    woken = null;
    if (next != null && !(ticket != 0 && scheduler.relief.divert(next, loop.sliceStartNanos))) {
      task = next;
      runCaught();
      return next;
    }
    return first;
  }

  private void runCaught() {
    try {
      requireNonNull(task).run();
    } catch (Throwable ignored) {
      // The JDK has already given a green thread's own exceptions to its handler, and its scheduler
      // drops what is left too.
    }
    task = null;
    operations = 0;
    expectsToBlock = false;
    resumedInCall = false;
    postTo = -1;
    awaited = null;
  }

  /**
   * Takes the loop for a moment of a slice, unless this carrier has none. Pair with {@link #letGo}.
   */
  public boolean hold() {
    // Still holding means that a stack overflow cut letGo short.
    if (holding || (ticket != 0 && loop.token.tryHold(ticket))) {
      holding = true;
      return true;
    }
    ticket = 0;
    return false;
  }

  public void letGo() {
    loop.token.reopen(ticket);
    holding = false;
  }

  /** Whether the loop was still this carrier's a moment ago. */
  public boolean servesLoop() {
    return ticket != 0 && loop.token.peek() == ticket;
  }

  /** The loop that this carrier serves, or last served. */
  public Loop loop() {
    return loop;
  }

  /**
   * Queues a task that this carrier's slice submits. Returns false if it has no loop to do so on.
   */
  boolean accept(Runnable submitted) {
    boolean own = submitted == task;
    if (waking && woken == null) {
      woken = submitted;
      return true;
    }
    Completion completion = awaited;
    if (own && completion != null) {
      awaited = null;
      if (!completion.isDone()) {
        return true;
      }
    }
    int chosen = own ? -1 : postTo;
    if (chosen >= 0 && chosen != loop.index()) {
      scheduler.loop(chosen).post(submitted);
      return true;
    }
    if (!hold()) {
      return false;
    }
    try {
      loop.addFromSlice(submitted, (own && completion == null) || chosen >= 0);
    } finally {
      letGo();
    }
    return true;
  }

  /** Starts a green thread at the tail of a chosen loop's queue. */
  public static void startOn(Thread thread, int index) {
    Carrier carrier = current();
    if (carrier == null) {
      thread.start();
      return;
    }
    carrier.postTo = Math.floorMod(index, carrier.scheduler.loopCount());
    try {
      thread.start();
    } finally {
      if (carrier == current()) {
        carrier.postTo = -1;
      }
    }
  }

  /**
   * Unmounts the calling green thread until a completion is done. Returns false if it is pinned.
   */
  boolean suspend(Completion completion) {
    awaited = completion;
    try {
      Thread.yield();
    } catch (OutOfMemoryError | StackOverflowError ignored) {
      // There was no room to unmount, which comes to the same as being pinned.
    }
    if (this == current() && awaited == completion) {
      awaited = null;
      return false;
    }
    noteResumed();
    return true;
  }

  /** Arms a timer for the thread that this carrier has just unmounted. */
  public Future<?> arm(Runnable callback, long delayNanos) {
    Timers timers = loop.timers;
    Timer timer =
        new Timer(
            timers, callback, System.nanoTime() + Math.min(delayNanos, Timer.MAX_DELAY_NANOS));
    if (hold()) {
      try {
        timers.link(timer);
      } finally {
        letGo();
      }
    } else {
      timers.postLink(timer);
    }
    return timer;
  }

  static void unlink(Timers timers, Timer timer) {
    Carrier carrier = current();
    if (carrier != null && carrier.loop.timers == timers && carrier.hold()) {
      timers.unlink(timer);
      carrier.letGo();
    } else {
      timers.postUnlink(timer);
    }
  }

  /** Asks for relief now, because this carrier is about to block. */
  public void willBlock() {
    if (servesLoop()) {
      loop.pinnedTicket = ticket;
      scheduler.relief.alert();
    }
  }

  /** Counts an operation that may never wait, and yields if the slice has had its time. */
  public static void spendBudget() {
    Carrier carrier = ofGreenThread();
    if (carrier != null
        && ++carrier.operations % OPERATIONS_PER_CLOCK_READ == 0
        && carrier.isOverBudget()) {
      try {
        Thread.yield();
        noteResumed();
      } catch (OutOfMemoryError ignored) {
        // The operation itself may need no memory.
      }
    }
  }

  /** How long the running slice has kept the loop; the maximum if this carrier has lost it. */
  public long sliceNanos() {
    return servesLoop() ? System.nanoTime() - loop.sliceStartNanos : Long.MAX_VALUE;
  }

  private static void noteResumed() {
    requireNonNull(current()).resumedInCall = true;
  }

  private boolean isOverBudget() {
    // A spare's thread goes back to the loops, or it would keep a carrier of its own for ever.
    return servesLoop()
        ? System.nanoTime() - loop.sliceStartNanos > BUDGET_NANOS
        : operations % 256 == 0;
  }

  public @Nullable Attachment attachment() {
    return attachment;
  }

  public void attach(Attachment attached) {
    attachment = attached;
  }
}
