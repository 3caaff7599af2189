package io.lazyloop;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Collects what reaches the default uncaught-exception handler while it is open. */
final class Reports implements AutoCloseable {
  final List<Throwable> all = new CopyOnWriteArrayList<>();
  private final Thread.UncaughtExceptionHandler before =
      Thread.getDefaultUncaughtExceptionHandler();

  Reports() {
    Thread.setDefaultUncaughtExceptionHandler((_, failure) -> all.add(failure));
  }

  @Override
  public void close() {
    Thread.setDefaultUncaughtExceptionHandler(before);
  }
}
