package io.lazyloop.frameworks.services;

import java.util.Locale;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;

/** The kind of thread that serves requests, which the system property {@code workers} chooses. */
enum Workers {
  VIRTUAL,
  PLATFORM;

  static Workers configured() {
    return valueOf(System.getProperty("workers", "virtual").toUpperCase(Locale.ROOT));
  }

  Executor newExecutor() {
    return switch (this) {
      case VIRTUAL -> Executors.newVirtualThreadPerTaskExecutor();
      case PLATFORM -> Executors.newCachedThreadPool();
    };
  }
}
