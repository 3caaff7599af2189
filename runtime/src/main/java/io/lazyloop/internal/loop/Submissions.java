package io.lazyloop.internal.loop;

import io.lazyloop.internal.jdk.NotInlined;
import org.jspecify.annotations.Nullable;

/**
 * Decides where the threads go that one carrier's slices submit. It belongs to that carrier, and to
 * the green thread that it has mounted.
 */
@SuppressWarnings("ReferenceEquality")
public final class Submissions {
  private final Carrier carrier;
  private final Scheduler scheduler;
  private final SliceRecorder recorder;
  final Submitter submitter;

  /** The operation for which the mounted thread is yielding, if any. */
  @Nullable Completion awaited;

  private boolean inWakeUp;
  private @Nullable GreenThread woken;
  private boolean yielded;
  private int chosenLoop = -1;

  Submissions(Carrier carrier, Scheduler scheduler, SliceRecorder recorder) {
    this.carrier = carrier;
    this.scheduler = scheduler;
    this.recorder = recorder;
    submitter = new Submitter(carrier.number());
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
      Completion completion = awaited;
      awaited = null;
      yielded = completion == null || completion.isDone();
      return true;
    }
    if (chosenLoop >= 0) {
      scheduler.loop(chosenLoop).post(submitted);
      return true;
    }
    // A thread that has ended wakes its joiner from the bare carrier, which is about to be free.
    boolean goesOn = waker != null && scheduler.machine.isThreadMounted();
    boolean urgent = waker != null && goesOn && recorder.goesOnAfterWaking(waker);
    boolean held = carrier.hold();
    if (held) {
      try {
        carrier.loop().addFromSlice(submitted, urgent);
      } finally {
        carrier.letGo();
      }
    }
    if (goesOn) {
      recorder.woke();
    }
    return held;
  }

  /** Queues a thread that only yielded. That waits until now, when the slice's length is known. */
  void sliceEnded(GreenThread thread) {
    chosenLoop = -1;
    awaited = null;
    if (yielded) {
      yielded = false;
      requeue(thread);
    }
  }

  /** Between slices, so a carrier that still serves a loop holds it. */
  @NotInlined
  void requeue(GreenThread thread) {
    if (thread.isLongRunner()
        && scheduler.relief.defer(thread, false, scheduler.machine.nanoTime())) {
      return;
    }
    if (carrier.servesLoop()) {
      carrier.loop().add(thread);
    } else {
      submitter.chooseLoop(scheduler).postPatiently(thread);
    }
  }
}
