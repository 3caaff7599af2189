package io.lazyloop.internal;

import java.util.concurrent.ThreadFactory;

/** The library's own threads. They outlive whoever starts them, so they inherit nothing. */
public final class Threads {
  public static final ThreadFactory VIRTUAL =
      Thread.ofVirtual().inheritInheritableThreadLocals(false).factory();

  private Threads() {}

  public static Thread virtual(String name, Runnable body) {
    Thread thread = VIRTUAL.newThread(body);
    thread.setName(name);
    return thread;
  }

  public static Thread start(String job, Runnable body) {
    Thread thread = virtual("lazyloop-" + job, body);
    thread.start();
    return thread;
  }

  /** The factory is the JDK's own, so a thread that holds it does not keep the library loaded. */
  @SuppressWarnings("ThreadPriorityCheck") // Otherwise the starter's priority is inherited.
  public static ThreadFactory daemons(String name) {
    return Thread.ofPlatform()
        .name(name)
        .group(ThreadGroups.root())
        .priority(Thread.NORM_PRIORITY)
        .daemon()
        .inheritInheritableThreadLocals(false)
        .factory();
  }
}
