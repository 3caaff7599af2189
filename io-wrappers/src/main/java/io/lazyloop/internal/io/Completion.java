package io.lazyloop.internal.io;

import static java.util.Objects.requireNonNull;

import io.lazyloop.internal.jdk.Jdk;
import io.lazyloop.internal.loop.Carrier;
import io.lazyloop.internal.loop.GreenThread;
import io.lazyloop.internal.loop.Loop;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A green thread's wait for an operation that stock would carry out in place, such as a file read.
 *
 * <p>Parking would show: it uses up the thread's permit, changes its state, and ends on an
 * interrupt. So the thread yields instead, and its carrier withholds the task that the JDK submits
 * for the yield.
 *
 * <pre>
 * waiter's carrier                       completer
 * 1. the JDK marks the thread runnable   1. marks the operation done
 * 2. queues the task if it is done       2. queues the task
 * </pre>
 *
 * If the completer's task runs before the thread is runnable, the JDK ignores it, but then the
 * carrier sees that it is done. If both queue it, the second run is ignored or ends some later
 * yield early. A stack trace taken meanwhile also resumes the thread, so it waits in a loop.
 */
public class Completion implements BooleanSupplier {
  // A thread that waits on its carrier looks again after an eighth of the time that it has waited.
  private static final int WAIT_PER_PAUSE = 8;
  private static final long SHORTEST_PAUSE_NANOS = 50_000;
  private static final long LONGEST_PAUSE_NANOS = 10_000_000;

  private static final int RESERVED_FRAMES = 200;
  private static final Completion DONE = new Completion();

  static {
    DONE.done = true;
  }

  /** Cleared by the waiter before it hands the operation on, set by the completer. */
  private volatile boolean done;

  // Written by the waiter before it hands the operation on.
  private @Nullable Runnable task;
  private @Nullable Loop loop;

  /**
   * Overflows the stack now, if the calls that hand an operation on and wait for it would. Later
   * would be too late: the operation would go on with a buffer that its thread has given up.
   */
  public static void reserveStack() {
    descend(RESERVED_FRAMES, 0, 0);
  }

  private static long descend(int frames, long one, long other) {
    return frames == 0 ? 0 : (descend(frames - 1, other, one + 1) ^ one) + other;
  }

  /** The green thread on this carrier is about to hand an operation on. */
  public final void prepare(Carrier carrier) {
    prepare(requireNonNull(carrier.mounted()), carrier.loop());
  }

  public final void prepare(Runnable waiter, Loop home) {
    task = waiter;
    loop = home;
    done = false;
  }

  /**
   * Whether the calling green thread is pinned. It finds out by unmounting, as {@code
   * Continuation.isPinned} says yes to every caller that the optimising compiler has not reached.
   */
  public static boolean isPinned() {
    return !DONE.suspend();
  }

  /** Unmounts the calling green thread until this is done. Returns false if it is pinned. */
  @SuppressWarnings({"ThreadPriorityCheck", "ReferenceEquality"}) // This is the scheduler.
  private boolean suspend() {
    Carrier carrier = requireNonNull(Carrier.current());
    carrier.awaited = this;
    try {
      Thread.yield();
    } catch (OutOfMemoryError | StackOverflowError ignored) {
      // There was no room to unmount, which comes to the same as being pinned.
    }
    if (carrier == Carrier.current() && carrier.awaited == this) {
      carrier.awaited = null;
      return false;
    }
    requireNonNull(Carrier.current()).resumedInCall = true;
    return true;
  }

  /** The carrier asks this after the thread has unmounted. */
  @Override
  public final boolean getAsBoolean() {
    return done;
  }

  public final boolean isDone() {
    return done;
  }

  /** Waits until it is done, and returns true; or returns false as soon as the thread is pinned. */
  public final boolean tryAwait() {
    while (!done) {
      if (!suspend()) {
        return false;
      }
    }
    return true;
  }

  /** Waits until it is done, on the carrier if it must. */
  public final void await() {
    if (!tryAwait()) {
      awaitMounted(Long.MAX_VALUE);
    }
  }

  /** Waits on the carrier, which gets relief, for about so long. Returns whether it is done. */
  public final boolean awaitMounted(long nanos) {
    long start = System.nanoTime();
    for (long waited = 0; !done && waited < nanos; waited = System.nanoTime() - start) {
      requireNonNull(Carrier.current()).willBlock();
      Jdk.pausePlatformThread(
          Math.clamp(waited / WAIT_PER_PAUSE, SHORTEST_PAUSE_NANOS, LONGEST_PAUSE_NANOS));
    }
    return done;
  }

  /** Any thread. Resumes the waiter on the loop where it waited, however long memory is short. */
  public final void complete() {
    Loop home = requireNonNull(loop);
    if (task instanceof GreenThread waiter) {
      waiter.readyNanos = System.nanoTime();
    }
    home.queuePatiently(finish(), false);
  }

  private Runnable finish() {
    // Read first: once it is done, the waiter may prepare it again.
    Runnable waiter = requireNonNull(task);
    task = null;
    done = true;
    return waiter;
  }
}
