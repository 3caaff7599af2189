package io.lazyloop.internal;

/** lazyloop's threads stay out of the application's groups, which it may count or interrupt. */
public final class ThreadGroups {
  private ThreadGroups() {}

  public static ThreadGroup root() {
    ThreadGroup group = Thread.currentThread().getThreadGroup();
    while (group.getParent() != null) {
      group = group.getParent();
    }
    return group;
  }
}
