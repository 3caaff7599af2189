package org.eclipse.jetty.util.thread;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.Executor;
import java.util.concurrent.ThreadFactory;
import org.jspecify.annotations.Nullable;

/** Makes a thread that the table of libraries' I/O threads takes for one of Jetty's. */
public final class QueuedThreadPool implements ThreadFactory {
  public final Executor _virtualThreadsExecutor = Thread::startVirtualThread;
  public volatile @Nullable Thread made;

  @Override
  public Thread newThread(Runnable task) {
    Thread thread = new Thread(new Runner(task), "qtp");
    made = thread;
    return thread;
  }

  private final class Runner implements Runnable {
    private final Runnable task;

    Runner(Runnable task) {
      this.task = task;
    }

    @Override
    public void run() {
      requireNonNull(_virtualThreadsExecutor); // The compiler keeps the outer object only if used.
      task.run();
    }
  }
}
