package io.lazyloop.net;

/** Makes this package's own threads. */
final class Background {
  private Background() {}

  /** They outlive whichever request happens to start them, so they inherit none of its locals. */
  static Thread unstarted(String job, Runnable body) {
    return Thread.ofVirtual()
        .name("lazyloop-" + job)
        .inheritInheritableThreadLocals(false)
        .unstarted(body);
  }

  static Thread start(String job, Runnable body) {
    Thread thread = unstarted(job, body);
    thread.start();
    return thread;
  }
}
