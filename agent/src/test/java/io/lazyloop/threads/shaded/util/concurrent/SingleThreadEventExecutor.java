package io.lazyloop.threads.shaded.util.concurrent;

import java.util.concurrent.Executor;

/** Has the name of the class that starts Netty's loops. */
public final class SingleThreadEventExecutor implements Executor {
  @Override
  public void execute(Runnable task) {
    doStartThread(task);
  }

  private void doStartThread(Runnable task) {
    new Thread(() -> runTask(task)) {}.start();
  }

  private void runTask(Runnable task) {
    task.run();
  }
}
