package io.lazyloop.jmh.parity;

import java.util.concurrent.Executor;

/** Starts and joins threads whose code may throw checked exceptions. */
final class Threads {
  static final Executor VIRTUAL = Thread::startVirtualThread;

  interface Action {
    void run() throws Exception;
  }

  interface IndexedAction {
    void run(int index) throws Exception;
  }

  private Threads() {}

  static Thread start(Action action) {
    return start(Thread.ofVirtual(), action);
  }

  private static Thread start(Thread.Builder builder, Action action) {
    return builder.start(unchecked(action));
  }

  static Runnable unchecked(Action action) {
    return () -> {
      try {
        action.run();
      } catch (Exception e) {
        throw new IllegalStateException(e);
      }
    };
  }

  /** Runs the action on so many virtual threads, and joins them. */
  static void onVirtual(int count, IndexedAction action) throws InterruptedException {
    on(Thread.ofVirtual(), count, action);
  }

  /** Runs the action on so many platform threads, and joins them. */
  static void onPlatform(int count, IndexedAction action) throws InterruptedException {
    on(Thread.ofPlatform(), count, action);
  }

  private static void on(Thread.Builder builder, int count, IndexedAction action)
      throws InterruptedException {
    Thread[] threads = new Thread[count];
    for (int i = 0; i < count; i++) {
      int index = i;
      threads[i] = start(builder, () -> action.run(index));
    }
    for (Thread thread : threads) {
      thread.join();
    }
  }

  static void repeat(int times, Action action) throws Exception {
    for (int i = 0; i < times; i++) {
      action.run();
    }
  }
}
