package io.lazyloop.agent.conversion;

import io.lazyloop.agent.jdk.JdkClasses;
import io.lazyloop.agent.jdk.ThreadFields;
import io.lazyloop.internal.io.NativeCode;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The table of libraries' I/O threads, which are converted by default. On the platform each would
 * hand every request to a loop and be woken again afterwards. A thread is known by its class or its
 * task's. A release whose fields have other names keeps its platform thread.
 *
 * <p>A converted thread waits whenever virtual threads fill the queues or the carriers. So a thread
 * is listed only where its library hands its work to virtual threads, which would wait then too.
 * Netty's loops and HikariCP's adder are not: heartbeats, platform threads and class initialisers
 * count on them to run in any case.
 *
 * <p>Jetty's pool also runs code that is not its own. Native code may tie its state to the OS
 * thread, so the pool stays on the platform once the application uses any.
 */
final class LibraryThreads {
  private static final Set<String> VIRTUAL_EXECUTORS_OF_TOMCAT =
      Set.of(
          "org.apache.tomcat.util.threads.VirtualThreadExecutor",
          "org.apache.catalina.core.StandardVirtualThreadExecutor");

  private LibraryThreads() {}

  /** Takes no lock and loads no class unless the thread is a library's. */
  static boolean includes(Thread thread) {
    Object task = thread.getClass() == Thread.class ? ThreadFields.task(thread) : thread;
    return switch (classOf(task)) {
      case JdkClasses.HTTP_SELECTOR -> isVirtual(JdkClasses.executorOfHttpSelector(task));
      case JdkClasses.HTTP_DISPATCHER -> isVirtual(JdkClasses.executorOfHttpDispatcher(task));
      case "org.apache.tomcat.util.net.NioEndpoint$Poller" ->
          VIRTUAL_EXECUTORS_OF_TOMCAT.contains(classOf(JdkClasses.getOuterField(task, "executor")));
      case "org.eclipse.jetty.util.thread.QueuedThreadPool$Runner" ->
          !NativeCode.isInUse()
              && JdkClasses.getOuterField(task, "_virtualThreadsExecutor") != null;
      default -> false;
    };
  }

  private static boolean isVirtual(@Nullable Object executor) {
    return JdkClasses.isVirtualThreadPerTask(executor)
        || classOf(executor).equals("org.springframework.core.task.VirtualThreadTaskExecutor");
  }

  static String classOf(@Nullable Object object) {
    return object == null ? "" : object.getClass().getName();
  }
}
