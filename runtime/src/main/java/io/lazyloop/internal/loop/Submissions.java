package io.lazyloop.internal.loop;

import io.lazyloop.internal.jdk.NotInlined;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides where the threads go that one carrier's slices submit. It belongs to that carrier, and to
 * the green thread that it has mounted.
 */
@SuppressWarnings("ReferenceEquality")
public final class Submissions {
  private final Carrier carrier;
  private final Scheduler scheduler;
  final Submitter submitter;

  private boolean inWakeUp;
  private @Nullable GreenThread woken;
  private boolean wokenByEvent;
  private boolean yielded;
  private int chosenLoop = -1;

  Submissions(Carrier carrier, Scheduler scheduler) {
    this.carrier = carrier;
    this.scheduler = scheduler;
    submitter = new Submitter(carrier.number);
  }

  /** Starts a green thread at the tail of a chosen loop's queue. */
  public static void startOn(Thread thread, int index) {
    Carrier carrier = Carrier.current();
    if (carrier == null) {
      thread.start();
      return;
    }
    Submissions own = carrier.submissions;
    own.chosenLoop = Math.floorMod(index, own.scheduler.loopCount());
    try {
      thread.start();
    } finally {
      if (carrier == Carrier.current()) {
        own.chosenLoop = -1;
      }
    }
  }

  void wakeUpBegins() {
    inWakeUp = true;
  }

  /** Returns the thread that the wake-up woke, which the carrier must run next. */
  @Nullable GreenThread wakeUpEnded() {
    GreenThread thread = woken;
    inWakeUp = false;
    woken = null;
    wokenByEvent = thread != null;
    return thread;
  }

  /** Returns false if the carrier has no loop to queue the thread on. */
  boolean accept(GreenThread submitted) {
    if (inWakeUp && woken == null) {
      woken = submitted;
      return true;
    }
    GreenThread waker = carrier.mounted();
    if (submitted == waker) {
      BooleanSupplier isDone = carrier.awaited;
      carrier.awaited = null;
      yielded = isDone == null || isDone.getAsBoolean();
      return true;
    }
    submitted.origin =
        submitted.origin == GreenThread.OUTSIDE ? GreenThread.CHILD : GreenThread.WOKEN;
    long now = scheduler.machine.nanoTime();
    // A thread that an event has woken may be a poller, and its child that event's request.
    boolean inherits = submitted.origin == GreenThread.CHILD && wokenByEvent;
    submitted.readyNanos = inherits && waker != null ? now - waker.delayNanos() : now;
    if (chosenLoop >= 0) {
      scheduler.loop(chosenLoop).post(submitted);
      return true;
    }
    if (!carrier.hold()) {
      return false;
    }
    try {
      carrier.loop().addFromSlice(submitted);
      // A thread that has ended wakes its joiner from the bare carrier, which is about to be free.
      if (waker != null && scheduler.machine.isThreadMounted()) {
        carrier.loop().balancer.sliceHandsOff(waker, now);
      }
    } finally {
      carrier.letGo();
    }
    return true;
  }

  /** Queues a thread that only yielded. That waits until now, when the slice's length is known. */
  void sliceEnded(@Nullable GreenThread thread, long now) {
    chosenLoop = -1;
    carrier.awaited = null;
    wokenByEvent = false;
    if (yielded && thread != null) {
      yielded = false;
      thread.readyNanos = now;
      requeue(thread);
    }
  }

  /** Between slices, so a carrier that still serves a loop holds it. */
  @NotInlined
  void requeue(GreenThread thread) {
    boolean holds = carrier.servesLoop();
    (holds ? carrier.loop() : Balancer.chooseLoop(scheduler, submitter))
        .queuePatiently(thread, holds);
  }
}
