package io.lazyloop.threads;

import java.util.function.Function;

/** Needs only {@code java.base}, so that it can be loaded apart from the other tests. */
public final class Maker implements Function<Runnable, Thread> {
  @Override
  public Thread apply(Runnable task) {
    return new Thread(task);
  }
}
