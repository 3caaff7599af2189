package io.lazyloop.internal.loop;

import io.lazyloop.internal.jdk.Jdk;
import io.lazyloop.internal.jdk.NotInlined;
import io.lazyloop.internal.policy.Tuning;
import io.lazyloop.internal.sync.WakeUp;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs slices on one platform thread, for a loop or off the loops. A green thread must look its
 * carrier up again after anything that may unmount it.
 */
@SuppressWarnings("ReferenceEquality")
public final class Carrier {
  /** What the layer above keeps for each carrier. */
  public interface Attachment {
    /** Called by the carrier as it ends. */
    void release();
  }

  /** A small number that no other living carrier has. */
  public final int number;

  private final Scheduler scheduler;
  private final Machine machine;
  private final Relief relief;
  private final long stallNanos;
  public final Cores.Seat seat;
  public final Priority priority = new Priority();
  final Submissions submissions;

  /** Written by this carrier, and before it by those that had its number. */
  public final Delays delays;

  /** Written by the machine, before it starts the thread. */
  public volatile @Nullable Thread thread;

  // Written by this carrier. The watchdog and the diagnostics read them without ordering.
  private @Nullable GreenThread mounted;
  private boolean inSlice;
  private long sliceStartNanos;

  /** The start of the slice that last said it would block. Written by this carrier. */
  private volatile long blockingSliceNanos;

  /** The start of the slice that the watchdog last found computing. Written by it. */
  public volatile long computingSliceNanos;

  /** The mounted green thread's: the JDK has said that the call which follows will block. */
  public boolean expectsToBlock;

  /** The mounted green thread's: it was unmounted inside a call where stock never is. */
  public boolean resumedInCall;

  /** The mounted green thread's: it yields for an operation, whose end will queue it. */
  public @Nullable BooleanSupplier awaited;

  // The rest belongs to this carrier and the green thread that it has mounted.
  private Loop loop;
  private long ticket;
  private boolean holding;
  private @Nullable Attachment attachment;

  // A reading of its CPU clock, which costs a system call and so serves many slices.
  private long markCpuNanos;
  private long markNanos;

  public Carrier(Scheduler scheduler, int number, Delays delays) {
    this.delays = delays;
    this.number = number;
    this.scheduler = scheduler;
    machine = scheduler.machine;
    relief = scheduler.relief;
    stallNanos = scheduler.settings().stallNanos();
    seat = scheduler.cores.new Seat();
    submissions = new Submissions(this, scheduler);
    loop = scheduler.loop(number % scheduler.loopCount());
    markNanos = machine.nanoTime() - stallNanos;
  }

  /** The carrier under the caller, or null on a thread that is not lazyloop's. */
  public static @Nullable Carrier current() {
    return Jdk.platformThread() instanceof CarrierThread own ? own.carrier : null;
  }

  /** The same, but null on a bare carrier too, where another agent may be reading a class's jar. */
  public static @Nullable Carrier ofGreenThread() {
    return Jdk.platformThread() instanceof CarrierThread own && own != Thread.currentThread()
        ? own.carrier
        : null;
  }

  /**
   * Serves a loop whose token the caller holds. Once relieved, it goes on with threads that wait
   * for a core, and returns when none may run.
   */
  public void serve(Loop assigned) {
    loop = assigned;
    long now = machine.nanoTime();
    do {
      Runnable task = nextTask(now);
      open(assigned, assigned.sliceStartNanos);
      now = runSlice(task);
    } while (ticket != 0);
    for (GreenThread next; (next = nextOffLoop(now)) != null; ) {
      sliceStartNanos = machine.nanoTime();
      inSlice = true;
      now = runSlice(next);
    }
  }

  private @Nullable GreenThread nextOffLoop(long now) {
    GreenThread next = null;
    try {
      next = priority.isLowered() ? null : scheduler.cores.take(seat, now);
      if (next != null && !seat.isInUse()) {
        submissions.requeue(next); // Its siblings have proved quick, so it belongs on a loop.
        next = null;
      }
      if (scheduler.cores.hasRunnable(now)) {
        scheduler.wakeIdleLoop();
      }
    } catch (RuntimeException | Error failure) {
      relief.failed(failure); // The watchdog wakes a loop instead.
      seat.release();
    }
    return next;
  }

  /** A wake-up and the thread that it wakes make one slice. Returns the time at which it ended. */
  private long runSlice(Runnable task) {
    GreenThread green = null;
    try {
      green = task instanceof GreenThread itself ? itself : runWakeUp(task);
      if (green != null && ((!seat.isInUse() && green.tryBegin()) || admit(green))) {
        return endSlice(green, run(green));
      }
      green = null;
    } catch (RuntimeException | Error failure) {
      relief.failed(failure); // A carrier that ended while it held its loop would stop it for good.
    }
    return endSlice(green, machine.nanoTime());
  }

  private Runnable nextTask(long now) {
    while (true) {
      try {
        return loop.next(this, now);
      } catch (RuntimeException | Error failure) {
        // The loop must not die with its carrier, and what is queued may free the memory.
        relief.failed(failure);
        Runnable queued = loop.tasks.take(now);
        if (queued != null) {
          loop.sliceStartNanos = machine.nanoTime();
          return queued;
        }
        machine.pause(Tuning.QUANTUM_NANOS);
        now = machine.nanoTime();
      }
    }
  }

  void open(Loop held, long now) {
    loop = held;
    sliceStartNanos = now;
    inSlice = true;
    holding = false;
    ticket = held.token.open();
  }

  @NotInlined
  private long run(GreenThread green) {
    boolean blocks = green.expectsToBlock();
    if (blocks) {
      willBlock();
    }
    if (!isMarked() && (blocks || seat.isInUse() || loop.balancer.expectsSlowSlices())) {
      markCpuNanos = machine.cpuNanos(this);
      markNanos = sliceStartNanos;
    }
    delays.record(green.beginSlice(sliceStartNanos));
    mount(green);
    runCaught(green);
    mounted = null;
    long now = machine.nanoTime();
    if (now - sliceStartNanos < stallNanos / 4) {
      green.sliceEnded(false, false, false);
    } else {
      judge(green, now - sliceStartNanos);
    }
    return now;
  }

  private boolean isMarked() {
    return sliceStartNanos - markNanos < stallNanos / 4;
  }

  /** Goes by CPU time, so that a slice which was preempted, paused or blocked is not blamed. */
  private void judge(GreenThread green, long nanos) {
    boolean wasLong = nanos >= stallNanos;
    boolean measured = isMarked() && markCpuNanos >= 0 && (wasLong || green.expectsTimeSlicing());
    long cpuNanos = measured ? machine.cpuNanos(this) - markCpuNanos : 0;
    boolean computed = computingSliceNanos == sliceStartNanos || cpuNanos >= stallNanos * 3 / 4;
    green.sliceEnded(wasLong, wasLong && computed, measured && cpuNanos < nanos / 4);
  }

  /** A task that is no thread is a wake-up, which must run to tell whom it wakes, if anybody. */
  @NotInlined
  private @Nullable GreenThread runWakeUp(Runnable wakeUp) {
    long now = sliceStartNanos;
    long readyNanos = wakeUp instanceof WakeUp timed ? timed.takeReadyNanos(now) : now;
    submissions.wakeUpBegins();
    runCaught(wakeUp);
    GreenThread woken = submissions.wakeUpEnded();
    if (woken != null) {
      woken.readyNanos = readyNanos;
    }
    return woken;
  }

  /** Prepares for a slice that is expected to compute. Returns false if it must wait for a core. */
  @NotInlined
  private boolean admit(GreenThread green) {
    try {
      if (!seat.isInUse() && !scheduler.cores.admit(green, seat)) {
        return false;
      }
      if (hold()) {
        loop.balancer.sliceGoesOn();
      }
    } catch (RuntimeException | Error failure) {
      relief.failed(failure); // The thread must run all the same.
    }
    if (holding) {
      letGo();
    }
    return true;
  }

  void mount(GreenThread green) {
    mounted = green;
    expectsToBlock = false;
    resumedInCall = false;
  }

  private void runCaught(Runnable task) {
    try {
      task.run();
    } catch (Throwable failure) {
      // The JDK has already given a green thread's own exceptions to its handler.
      relief.failed(failure);
    }
  }

  /** Takes the loop back if it is still this carrier's, and queues a thread that only yielded. */
  long endSlice(@Nullable GreenThread green, long now) {
    while (!hold() && ticket != 0) {
      // A borrower gives the token back after one poll, unless the kernel has preempted it.
      if (machine.nanoTime() - now > Tuning.OVERDUE_NANOS) {
        machine.pause(1);
      }
    }
    inSlice = false;
    priority.sliceEnded();
    if (ticket != 0) {
      loop.endSlice(green, now);
    }
    try {
      if (seat.isInUse()) {
        seat.release();
        relief.longSliceEnded(now - sliceStartNanos);
      }
      submissions.sliceEnded(green, now);
    } catch (RuntimeException | Error failure) {
      relief.failed(failure); // The thread is queued, and only the call to its loop has failed.
    }
    return now;
  }

  /**
   * Takes the loop for a moment of a slice. It fails if this carrier has none, or if another has
   * borrowed it. Pair with {@link #letGo}.
   */
  public boolean hold() {
    // Still holding means that a stack overflow cut letGo short.
    if (holding || (ticket != 0 && loop.token.tryHold(ticket))) {
      holding = true;
      return true;
    }
    if (!servesLoop()) {
      ticket = 0;
    }
    return false;
  }

  public void letGo() {
    loop.token.reopen(ticket);
    holding = false;
  }

  /** Whether the loop was still this carrier's a moment ago. */
  public boolean servesLoop() {
    return ticket != 0 && (holding || loop.token.runningTicket() == ticket);
  }

  /** The loop that this carrier serves, or last served. */
  public Loop loop() {
    return loop;
  }

  /** Arms a timer for the thread that this carrier has just unmounted. */
  public Future<?> arm(Runnable callback, long delayNanos) {
    return loop.timers.arm(callback, machine.nanoTime(), delayNanos);
  }

  /** Asks for relief now, because this carrier is about to block. */
  public void willBlock() {
    if (blockingSliceNanos != sliceStartNanos) {
      blockingSliceNanos = sliceStartNanos;
      relief.alert();
    }
  }

  /** Whether the running slice has said that it blocks. */
  public boolean saysItBlocks() {
    return blockingSliceNanos == sliceStartNanos;
  }

  public long sliceNanos() {
    return machine.nanoTime() - sliceStartNanos;
  }

  /** When the last slice began, which also tells it from the next. */
  public long sliceStartNanos() {
    return sliceStartNanos;
  }

  public boolean isInSlice() {
    return inSlice;
  }

  public @Nullable GreenThread mounted() {
    return mounted;
  }

  public @Nullable Attachment attachment() {
    return attachment;
  }

  public void attach(Attachment attached) {
    attachment = attached;
  }
}
