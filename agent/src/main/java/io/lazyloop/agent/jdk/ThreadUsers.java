package io.lazyloop.agent.jdk;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;

/**
 * The JDK's classes that hand the current thread to their callers, compare it with a thread of
 * theirs, or interrupt it for them. They must see a converted thread as the application does.
 */
public final class ThreadUsers {
  /** Each stands for its nested classes too, since the parts of a lock must agree on its owner. */
  private static final Set<String> HOSTS =
      Set.of(
          "java.io.PipedInputStream",
          "java.io.PipedReader",
          "java.util.concurrent.FutureTask",
          "java.util.concurrent.ThreadPerTaskExecutor",
          "java.util.concurrent.ThreadPoolExecutor",
          "java.util.concurrent.locks.AbstractQueuedLongSynchronizer",
          "java.util.concurrent.locks.AbstractQueuedSynchronizer",
          "java.util.concurrent.locks.ReentrantLock",
          "java.util.concurrent.locks.ReentrantReadWriteLock");

  /** These treat threads as an application does throughout. */
  private static final Set<String> MODULES =
      Set.of("java.desktop", "java.net.http", "jdk.httpserver");

  private ThreadUsers() {}

  public static boolean includes(Module module) {
    return module.isNamed() && MODULES.contains(module.getName());
  }

  /** Takes the binary name of a class, and loads none. */
  public static boolean includes(String className) {
    int nested = className.indexOf('$');
    return HOSTS.contains(nested < 0 ? className : className.substring(0, nested));
  }

  /** Loads those of {@code java.base}. */
  public static List<Class<?>> load() {
    List<Class<?>> classes = new ArrayList<>();
    for (String host : HOSTS) {
      classes.addAll(Arrays.asList(JavaBase.classNamed(host).getNestMembers()));
    }
    return classes;
  }
}
