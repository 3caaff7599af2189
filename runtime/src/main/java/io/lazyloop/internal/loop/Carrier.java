package io.lazyloop.internal.loop;

import static java.util.Objects.requireNonNull;

import io.lazyloop.internal.jdk.Jdk;
import io.lazyloop.internal.jdk.NotInlined;
import io.lazyloop.internal.policy.ComputeSlots;
import io.lazyloop.internal.policy.Tuning;
import java.util.concurrent.Future;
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

  /** A borrower gives the token back after one poll, unless the kernel has preempted it. */
  private static final int SPINS_FOR_BORROWER = 1000;

  private final int number;
  private final Machine machine;
  private final Relief relief;
  private final SliceRecorder recorder;
  public final ComputeSlots.Slot slot;
  public final Budget budget;
  final Submissions submissions;

  // Written by this carrier. The watchdog and the diagnostics read them without ordering.
  private @Nullable GreenThread mounted;
  private boolean inSlice;
  private long sliceStartNanos;

  /** The start of the slice that last said it would block. Written by this carrier. */
  private volatile long blockingSliceNanos;

  /** The start of the slice that the watchdog last found computing on a loop. Written by it. */
  private volatile long stalledSliceNanos;

  /** The mounted green thread's: the JDK has said that the call which follows will block. */
  public boolean expectsToBlock;

  /** The mounted green thread's: it was unmounted inside a call where stock never is. */
  public boolean resumedInCall;

  // The rest belongs to this carrier and the green thread that it has mounted.
  private Loop loop;
  private long ticket;
  private boolean holding;
  private boolean ranLongRunner;
  private boolean mayHaveLongTimeSlice;
  private @Nullable Attachment attachment;

  public Carrier(Scheduler scheduler, int number, ComputeSlots.Slot slot) {
    this.number = number;
    this.slot = slot;
    machine = scheduler.machine;
    relief = scheduler.relief;
    recorder = new SliceRecorder(this, machine, scheduler.settings().stallNanos());
    budget = new Budget(this, relief);
    submissions = new Submissions(this, scheduler, recorder);
    loop = scheduler.loop(number % scheduler.loopCount());
  }

  /** The carrier under the caller, or null on a thread that is not lazyloop's. */
  public static @Nullable Carrier current() {
    return Jdk.platformThread() instanceof CarrierThread thread ? thread.carrier : null;
  }

  /** The same, but null on a bare carrier too, where another agent may be reading a class's jar. */
  public static @Nullable Carrier ofGreenThread() {
    return Jdk.platformThread() instanceof CarrierThread thread && thread != Thread.currentThread()
        ? thread.carrier
        : null;
  }

  /** Serves a loop whose token the caller holds. Returns once this carrier has been relieved. */
  public void serve(Loop assigned) {
    loop = assigned;
    chooseTimeSlice();
    long now = machine.nanoTime();
    do {
      Runnable task = nextTask(now);
      open(assigned, assigned.sliceStartNanos);
      try {
        now = runSlice(task);
      } catch (RuntimeException | Error failure) {
        relief.failed(
            failure); // A carrier that ended while it held its loop would stop it for good.
        now = endSlice(null, machine.nanoTime());
      }
    } while (ticket != 0);
  }

  /** A wake-up and the thread that it wakes make one slice. Returns the time at which it ended. */
  private long runSlice(Runnable task) {
    GreenThread thread = threadOf(task);
    if (thread == null || !admit(thread, thread == task)) {
      return endSlice(null, machine.nanoTime());
    }
    return endSlice(thread, run(thread, thread != task));
  }

  /** Runs long runners off the loops, for as long as there are any and a slot for each. */
  public void runLongRunners() {
    for (Runnable task; (task = relief.takeLongRunner(this)) != null; ) {
      GreenThread thread = threadOf(task);
      if (thread == null) {
        slot.release();
      } else if (thread.isLongRunner()) {
        sliceStartNanos = machine.nanoTime();
        inSlice = true;
        endSlice(thread, run(thread, thread != task));
      } else {
        slot.release();
        submissions.requeue(thread); // Its siblings have been short since, so it goes to a loop.
      }
    }
    aboutToSleep();
  }

  private Runnable nextTask(long now) {
    while (true) {
      try {
        return loop.next(this, now);
      } catch (RuntimeException | Error failure) {
        // The loop must not die with its carrier, and what is queued may free the memory.
        relief.failed(failure);
        Runnable queued = loop.take();
        if (queued != null) {
          loop.sliceStartNanos = machine.nanoTime();
          return queued;
        }
        machine.pause(Tuning.MAX_POLL_GAP_NANOS);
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
  private long run(GreenThread thread, boolean wokenByEvent) {
    if (slot.isInUse()) {
      machine.setTimeSlice(this, Tuning.LONG_TIME_SLICE_NANOS);
    }
    recorder.begin(sliceStartNanos, wokenByEvent, loop.demand.wantsStandby() || slot.isInUse());
    mount(thread);
    runCaught(thread);
    mounted = null;
    long now = machine.nanoTime();
    recorder.end(
        thread,
        sliceStartNanos,
        now,
        budget.cutsSliceShort() || stalledSliceNanos == sliceStartNanos);
    return now;
  }

  /** A task that is no thread is a wake-up, which must run to tell whom it wakes, if anybody. */
  private @Nullable GreenThread threadOf(Runnable task) {
    return task instanceof GreenThread green ? green : runWakeUp(task);
  }

  @NotInlined
  private @Nullable GreenThread runWakeUp(Runnable wakeUp) {
    submissions.wakeUpBegins();
    runCaught(wakeUp);
    return submissions.wakeUpEnded();
  }

  /** Prepares the loop for a slice. Returns false for a long runner that now waits for a slot. */
  @NotInlined
  private boolean admit(GreenThread thread, boolean wokenByThread) {
    try {
      if (thread.isLongRunner()
          && !slot.isInUse()
          && !relief.tryAdmit(this)
          && relief.defer(thread, wokenByThread, sliceStartNanos)) {
        return false;
      }
      boolean isLong = slot.isInUse();
      if ((isLong || (!thread.habits().isBrief() && !loop.queue.isEmpty())) && hold()) {
        loop.expectSlowSlice(isLong);
      }
    } catch (RuntimeException | Error failure) {
      relief.failed(failure); // The thread must run all the same.
    }
    if (holding) {
      letGo();
    }
    return true;
  }

  void mount(GreenThread thread) {
    mounted = thread;
    if (thread.carrier != this) {
      thread.carrier = this; // Skipping the store skips the collector's barrier.
    }
    expectsToBlock = false;
    resumedInCall = false;
    budget.sliceBegins();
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
  long endSlice(@Nullable GreenThread thread, long now) {
    for (int spins = 0; !hold() && ticket != 0; spins++) {
      if (spins < SPINS_FOR_BORROWER) {
        machine.spin();
      } else {
        machine.pause(Tuning.WAKE_UP_NANOS);
      }
    }
    inSlice = false;
    if (ticket != 0) {
      loop.demand.sliceLasted(now - sliceStartNanos);
    }
    try {
      if (thread != null) {
        submissions.sliceEnded(thread);
      }
    } catch (RuntimeException | Error failure) {
      relief.failed(failure); // The thread is queued, and only the call to its loop has failed.
    }
    ranLongRunner = slot.isInUse();
    if (ranLongRunner) {
      budget.longSliceEnded();
      relief.longSliceEnded(this, now - sliceStartNanos, now);
      mayHaveLongTimeSlice = true;
    }
    return now;
  }

  /** A time slice counts on waking, so a run of long slices keeps the long one to its end. */
  void aboutToSleep() {
    if (mayHaveLongTimeSlice) {
      chooseTimeSlice();
    }
  }

  /**
   * Between slices. While a thread computes, a short time slice lets this carrier preempt it on
   * waking. At other times it would only cost context switches.
   */
  @NotInlined
  void chooseTimeSlice() {
    mayHaveLongTimeSlice = false;
    machine.setTimeSlice(this, relief.anyComputes() ? Tuning.SHORT_TIME_SLICE_NANOS : 0);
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

  boolean ranLongRunner() {
    return ranLongRunner;
  }

  /** Counts a send of the mounted thread, and returns whether it may be left to the batch. */
  public boolean mayBatchSend(boolean socketIsShared) {
    return recorder.sends(requireNonNull(mounted), socketIsShared)
        && ticket != 0
        && loop.isBatching();
  }

  /** The mounted thread is leaving a send to the batch, or has just been resumed from one. */
  public void touchedBatch() {
    recorder.touchedBatch();
  }

  /** Watchdog. The running slice computes and stalls its loop. */
  public void foundStalling(long startNanos) {
    stalledSliceNanos = startNanos;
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

  /** A small number that no other living carrier has. */
  public int number() {
    return number;
  }

  public @Nullable Attachment attachment() {
    return attachment;
  }

  public void attach(Attachment attached) {
    attachment = attached;
  }
}
