package io.lazyloop.agent.conversion;

import io.lazyloop.agent.jdk.JdkClasses;
import io.lazyloop.agent.jdk.ThreadAccess;
import io.lazyloop.agent.jdk.ThreadFields;
import io.lazyloop.internal.io.NativeCode;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The table of libraries' I/O threads, which are converted by default. On the platform each would
 * hand every request to a loop and be woken again afterwards. A thread is known by its class or its
 * task's. It counts only beside virtual threads: otherwise it could run the application's handlers,
 * or would gain nothing from a loop and pay for it. A release whose fields have other names keeps
 * its platform thread.
 *
 * <p>Netty's loops, Jetty's pool and HikariCP's adder also run code that is not their own. Native
 * code may tie its state to the OS thread, so they stay on the platform once the application uses
 * any.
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
      case JdkClasses.POOL_WORKER ->
          isConnectionAdder(ThreadAccess.name(thread))
              && !NativeCode.isInUse()
              && VirtualThreadUse.isEvident()
              && classOf(JdkClasses.factoryOfWorker(task)).startsWith("com.zaxxer.hikari.");
      default ->
          NettyLoops.isNioLoop(ThreadFields.task(thread))
              && !NativeCode.isInUse()
              && VirtualThreadUse.isEvident();
    };
  }

  private static boolean isVirtual(@Nullable Object executor) {
    return JdkClasses.isVirtualThreadPerTask(executor)
        || classOf(executor).equals("org.springframework.core.task.VirtualThreadTaskExecutor");
  }

  private static boolean isConnectionAdder(String name) {
    return name.endsWith(":connection-adder") || name.endsWith(" connection adder");
  }

  static String classOf(@Nullable Object object) {
    return object == null ? "" : object.getClass().getName();
  }
}
