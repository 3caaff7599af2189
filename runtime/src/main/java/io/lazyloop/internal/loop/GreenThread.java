package io.lazyloop.internal.loop;

import io.lazyloop.internal.policy.Family;
import io.lazyloop.internal.policy.ThreadHistory;
import io.lazyloop.internal.sync.Task;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * One virtual thread as the scheduler knows it. The JDK takes it for that thread's scheduler, and
 * the run queues hold it as that thread's task.
 */
public final class GreenThread extends ThreadHistory implements Executor, Task {
  private final Scheduler scheduler;

  /** The JDK's task, which is the same each time. Written by the starter, before it is queued. */
  private @Nullable Runnable continuation;

  GreenThread(Scheduler scheduler, Family family) {
    super(family);
    this.scheduler = scheduler;
  }

  @Override
  public void execute(Runnable task) {
    if (bind(task)) {
      scheduler.submit(this);
    } else {
      // A thread inherits its parent's scheduler if the hook in its constructor did not answer.
      new GreenThread(scheduler, children()).execute(task);
    }
  }

  /** Returns false if the task is another thread's. */
  @SuppressWarnings("ReferenceEquality")
  boolean bind(Runnable task) {
    if (continuation == null) {
      continuation = task;
    }
    return continuation == task;
  }

  @Override
  public void run() {
    Runnable task = continuation;
    if (task != null) {
      task.run();
    }
  }

  public @Nullable Runnable continuation() {
    return continuation;
  }
}
