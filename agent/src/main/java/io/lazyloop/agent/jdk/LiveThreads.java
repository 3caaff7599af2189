package io.lazyloop.agent.jdk;

import static java.util.Objects.requireNonNull;

import io.lazyloop.internal.loop.GreenThread;
import java.lang.ref.Reference;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.Queue;
import java.util.Set;
import jdk.internal.access.SharedSecrets;
import jdk.internal.vm.ThreadContainer;
import jdk.internal.vm.ThreadContainers;

/**
 * Counts threads in the JDK's own lists, those of a thread dump, so that starting and ending one
 * costs nothing more. {@code ThreadContainer.children} would search every executor for each.
 */
public final class LiveThreads {
  private LiveThreads() {}

  /** The green threads that have started and not ended. Takes time in proportion to them. */
  public static long green() {
    Queue<ThreadContainer> containers = new ArrayDeque<>();
    containers.add(ThreadContainers.root());
    for (Object entry : registry()) {
      if (((Reference<?>) entry).get() instanceof ThreadContainer container) {
        containers.add(container);
      }
    }
    Set<ThreadContainer> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    long count = ThreadContainers.trackAllThreads() ? 0 : untracked();
    while (!containers.isEmpty()) {
      ThreadContainer container = containers.remove();
      if (seen.add(container)) {
        for (Iterator<Thread> threads = container.threads().iterator(); threads.hasNext(); ) {
          Thread thread = threads.next();
          count += isGreen(thread) ? 1 : 0;
          addScopesOf(thread, containers);
        }
      }
    }
    return count;
  }

  private static Set<?> registry() {
    return (Set<?>) requireNonNull(Member.CONTAINER_REGISTRY.staticValue());
  }

  private static boolean isGreen(Thread thread) {
    return ThreadAccess.isVirtual(thread) && ThreadFields.scheduler(thread) instanceof GreenThread;
  }

  /** With {@code jdk.trackAllThreads=false} the root lists no virtual thread, but counts them. */
  private static long untracked() {
    ThreadContainer root = ThreadContainers.root();
    return Math.max(0, root.threadCount() - root.threads().count());
  }

  /** A structured task scope is known only to the thread that opened it. */
  private static void addScopesOf(Thread thread, Queue<ThreadContainer> containers) {
    Object scope = SharedSecrets.getJavaLangAccess().headStackableScope(thread);
    for (; scope != null; scope = Member.SCOPE_PREVIOUS.of(scope)) {
      if (scope instanceof ThreadContainer container) {
        containers.add(container);
      }
    }
  }
}
