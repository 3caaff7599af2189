package io.lazyloop.internal.loop;

import io.lazyloop.internal.policy.Family;
import io.lazyloop.internal.policy.ThreadHistory;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One virtual thread as the scheduler knows it. The JDK takes it for that thread's scheduler, and
 * the run queues hold it as that thread's task.
 */
public final class GreenThread extends ThreadHistory implements Executor, Runnable {
  /** A green thread has woken it. */
  static final byte WOKEN = 0;

  /** It has run before, and an event, a platform thread or its own yield has queued it. */
  static final byte EVENT = 1;

  /** A green thread has started it. */
  static final byte CHILD = 2;

  /** A platform thread has started it. */
  static final byte OUTSIDE = 3;

  private final Scheduler scheduler;

  private record Observed(Runnable task, Consumer<Runnable> observer) implements Runnable {
    @Override
    public void run() {
      observer.accept(task);
    }
  }

  /**
   * The JDK's task, which is the same each time. Written by the starter, before it is queued. An
   * observer may wrap it later, and a carrier that misses that still runs the thread.
   */
  private @Nullable Runnable continuation;

  // Written by whoever queues it, before that.
  byte origin;
  public long readyNanos;

  /** How long its present work had waited before it ran. Written by its carrier, before a slice. */
  private long delayNanos;

  GreenThread(Scheduler scheduler, Family family) {
    super(family);
    this.scheduler = scheduler;
  }

  @Override
  public void execute(Runnable task) {
    boolean starts = continuation == null;
    if (bind(task)) {
      scheduler.submit(this, starts);
    } else {
      // A thread inherits its parent's scheduler if the hook in its constructor did not answer.
      new GreenThread(scheduler, children()).execute(task);
    }
  }

  /** Returns how long it has waited. A wait for another thread is part of work that has begun. */
  long beginSlice(long now) {
    long waitedNanos = Math.max(0, now - readyNanos);
    delayNanos = origin == WOKEN ? delayNanos : waitedNanos;
    return waitedNanos;
  }

  public long delayNanos() {
    return delayNanos;
  }

  @Override
  protected boolean hasEnded() {
    Runnable task = continuation();
    return task != null && scheduler.machine.hasEnded(task);
  }

  /** Returns false if the task is another thread's. */
  @SuppressWarnings("ReferenceEquality")
  boolean bind(Runnable task) {
    if (continuation == null) {
      continuation = task;
    }
    return continuation == task || continuation() == task;
  }

  @Override
  public void run() {
    Runnable task = continuation;
    if (task != null) {
      task.run();
    }
  }

  public @Nullable Runnable continuation() {
    Runnable task = continuation;
    while (task instanceof Observed observed) {
      task = observed.task;
    }
    return task;
  }

  /**
   * Hands each later slice to the observer, which must run it. Other threads pay nothing for this.
   * Callers take turns. Returns false if the thread has not been queued yet.
   */
  public boolean observeSlices(Consumer<Runnable> observer) {
    Runnable task = continuation;
    if (task != null) {
      continuation = new Observed(task, observer);
    }
    return task != null;
  }
}
