package io.lazyloop.net;

/** Makes this package's own threads. Tests supply one that fails, as a full heap makes it do. */
@FunctionalInterface
interface Background {
  /** They outlive whichever request happens to start them, so they inherit none of its locals. */
  Background VIRTUAL =
      (job, body) ->
          Thread.ofVirtual()
              .name("lazyloop-" + job)
              .inheritInheritableThreadLocals(false)
              .unstarted(body);

  Thread unstarted(String job, Runnable body);

  default Thread start(String job, Runnable body) {
    Thread thread = unstarted(job, body);
    thread.start();
    return thread;
  }
}
